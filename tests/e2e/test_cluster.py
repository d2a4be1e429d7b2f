"""Jobs that other machines solve: what goes where, and what the operator sees."""
import os
import random

import pytest
from client import queue_status, succeed
from cluster import TOKEN, Message, needs_nats
from cluster_keys import certify, make_operator
from harness import BLOCKS_JOB, BLOCKS_RESULT, SANITIZED, plugin_folder, spoolctl, wait_until

pytestmark = needs_nats


def test_outcomes_are_those_of_one_machine(cluster):
    spool = cluster.spool(sections="[queue loud]\nsolver = puppet\nprefix = !\n"
                                   "[queue tight]\nsolver = puppet\ntimeout = 200ms\n"
                                   "[queue narrow]\nsolver = puppet\nmax_output = 1K\n")
    machine = cluster.machine(workers=2)
    bad = b"3\nmove 2 unto 0\nquit\n"
    jobs = {"by-content": BLOCKS_JOB, "blocks/bad": bad, "puppet/empty": b"", "loud/a": b"hello",
            "tight/slow": b"sleep 60000", "narrow/long": b"emit 1025"}
    jobs.update({f"puppet/{number}": b"%d" % number for number in range(500)})
    spool.drop_all(jobs)

    assert spool.result("by-content") == BLOCKS_RESULT
    (spool.home / "bad").write_bytes(bad)
    local = spoolctl("solve", "--solver", "blocks", "bad", cwd=spool.home)
    assert spool.error("blocks/bad") == local.stderr.decode()
    assert spool.result("puppet/empty") == b""
    assert spool.result("loud/a") == b"!hello"
    assert "timed out after 200ms" in spool.error("tight/slow")
    assert "the limit is 1K" in spool.error("narrow/long")
    assert all(spool.result(f"puppet/{number}") == b"%d" % number for number in range(500))
    assert len(spool.files("out")) == len(jobs)
    assert not machine.root.exists()

    confined = set(machine.processes()) - set(machine.workers())
    assert confined
    for process in confined:
        with open(f"/proc/{process}/status") as status:
            assert "Seccomp:\t2" in status.read()


@pytest.mark.parametrize("max_payload, sizes", [
    (1 << 20, [65536, 65537, 262080, 262081, 5 << 20]),
    (16384, [*range(16050, 16400, 7), 2 * 16320, 65536, 65537, 300_000])])
def test_inputs_and_results_larger_than_a_message(make_cluster, max_payload, sizes):
    cluster = make_cluster(max_payload=max_payload)
    spool = cluster.spool()
    cluster.machine(workers=3)
    jobs = {f"puppet/{size}": random.Random(size).randbytes(size) for size in sizes}
    spool.drop_all(jobs)
    for name, data in jobs.items():
        assert spool.result(name) == data
    assert "warning" not in spool.log()


def test_local_and_remote_workers_run_side_by_side(cluster):
    spool = cluster.spool(workers=1)
    machine = cluster.machine()
    spool.await_log("has joined")
    spool.drop_all({"puppet/a": b"sleep 60000", "puppet/b": b"sleep 60000", "puppet/c": b"c"})
    wait_until(lambda: [m["busy"] for m in spool.status()["machines"]] == [1])
    status = spool.status()
    assert (status["workers"]["busy"], status["broker"]["in_flight"]) == (1, 1)
    assert len(machine.workers()) == 1 and spool.files("out") == []


def test_two_spools_share_a_broker_and_its_machines(cluster):
    spools = [cluster.spool(), cluster.spool()]
    cluster.machine()
    for spool in spools:
        spool.drop_all({f"puppet/{n}": b"%d %d" % (spool.daemon.pid, n) for n in range(100)})
    for spool in spools:
        for n in range(100):
            assert spool.result(f"puppet/{n}") == b"%d %d" % (spool.daemon.pid, n)


def test_a_job_that_no_machine_can_take_waits_and_says_why(cluster):
    spool = cluster.spool()
    machine = cluster.machine(plugins=plugin_folder("puppet2"))
    spool.drop_all({"puppet/who": b"whoami", "blocks/fine": BLOCKS_JOB})
    assert spool.result("blocks/fine") == BLOCKS_RESULT
    spool.await_status(f"no joined machine has version 1 of puppet; {machine.name()} has version 2")

    machine.configure(workers=1)
    assert machine.reload()
    assert spool.result("puppet/who").startswith(b"1 ")


def test_a_job_whose_option_a_machine_lacks_waits_and_says_why(cluster):
    """The plugin was changed, and kept its version."""
    spool = cluster.spool(sections="[queue loud]\nsolver = puppet\nprefix = !\n")
    machine = cluster.machine(plugins=plugin_folder("settler"))
    spool.drop("loud/a", b"a")
    spool.await_status(f"with {machine.name()}: puppet has no option 'prefix'")
    spool.drop("puppet/b", b"b")
    assert spool.result("puppet/b") == b"b"

    machine.configure(workers=1)
    assert machine.reload()
    assert spool.result("loud/a") == b"!a"


def test_a_machines_own_limits_fail_a_job_only_if_none_has_allowed_more(cluster):
    jobs = {"puppet/slow": b"sleep 4000", "puppet/long": b"emit 2000", "puppet/wide": b"w" * 2000}
    spool = cluster.spool()
    small = cluster.machine(timeout="2s", max_input="1K", max_output="1K")
    spool.drop_all(jobs)
    assert "timed out after 2s; the setting 'timeout'" in spool.error("puppet/slow")
    assert "output too large: the limit is 1K" in spool.error("puppet/long")
    assert "input too large: the limit is 1K" in spool.error("puppet/wide")
    assert "on a joined machine" in spool.error("puppet/slow")

    roomy = cluster.machine()
    spool.await_status(roomy.name())
    roomy.stop()
    spool.drop_all({f"{name}2": data for name, data in jobs.items()})
    for limit in "timeout", "max_output", "max_input":
        spool.await_status(f"raise '{limit}' on {small.name()} from ")
    cluster.machine()
    assert spool.result("puppet/slow2") == b"sleep 4000"
    assert spool.result("puppet/long2") == b"x" * 2000
    assert spool.result("puppet/wide2") == b"w" * 2000


def test_status_and_metrics_show_the_broker_and_the_machines(cluster):
    spool = cluster.spool()
    machine = cluster.machine(workers=3)
    spool.await_status(f"{machine.name()}: 0 of 3 busy, 0 done; blocks ")
    spool.await_metric(f'spoold_machine_workers{{machine="{machine.name()}"}} 3')
    spool.await_metric("spoold_broker_connected 1")
    machine.stop()
    spool.await_metric("spoold_cluster_machines 0")
    cluster.broker.kill()
    spool.await_status("is unreachable")
    spool.await_metric("spoold_broker_connected 0")


def test_a_reload_adds_moves_and_removes_the_cluster(make_cluster):
    first, second = make_cluster(), make_cluster()
    machine = first.machine()
    spool = first.node()
    spool.configure(workers=1, cluster=dict.fromkeys(first.keys))
    spool.start()
    spool.configure(workers=0)
    assert spool.reload()
    spool.drop("puppet/a", b"a")
    assert spool.result("puppet/a") == b"a"

    for node, workers in (spool, 0), (machine, 1):
        node.configure(workers=workers, cluster=second.keys)
        assert node.reload()
    first.broker.kill()
    spool.drop("puppet/b", b"b")
    assert spool.result("puppet/b") == b"b"

    spool.configure(workers=0, cluster={"token_file": "missing"})
    assert not spool.reload()
    machine.freeze()
    spool.drop("puppet/c", b"c")
    wait_until(lambda: spool.status()["broker"]["in_flight"] == 1)
    spool.configure(workers=1, cluster=dict.fromkeys(first.keys))
    assert spool.reload()
    assert spool.result("puppet/c") == b"c"
    assert "broker" not in spool.status()


@pytest.mark.parametrize("options, reason", [
    ({"authorization": {"token": "another"}}, "Authorization Violation"),
    ({"jetstream": None}, "nats-server -js"),
    ({"max_payload": 4096}, "its max_payload is 4096 bytes, and must be at least 16384")])
def test_a_broker_that_will_not_do_is_named(make_cluster, options, reason):
    make_cluster(**options).spool().await_status(reason)


def test_a_credentials_file_serves_for_a_token(make_cluster, tmp_path):
    options, credentials = make_operator(tmp_path)
    cluster = make_cluster(**options)
    cluster.keys.update(token_file=None, credentials_file=credentials)
    spool = cluster.spool()
    cluster.machine()
    spool.drop("puppet/a", b"a")
    assert spool.result("puppet/a") == b"a"


def test_tls_checks_both_sides(make_cluster, tmp_path):
    server, server_key = certify(tmp_path, "server", "IP:127.0.0.1")
    client, client_key = certify(tmp_path, "client", "DNS:client.invalid")
    cluster = make_cluster(tls={"cert_file": server, "key_file": server_key, "ca_file": client,
                                "verify": True})
    cluster.keys.update(ca_file=server, certificate_file=client, key_file=client_key)
    spool = cluster.spool()
    cluster.machine()
    data = random.Random(1).randbytes(3 << 20)
    spool.drop("puppet/a", data)
    assert spool.result("puppet/a") == data

    cluster.machine(cluster={"ca_file": client}).await_log("self-signed certificate")
    misnamed = make_cluster(tls={"cert_file": client, "key_file": client_key})
    misnamed.machine(cluster={"ca_file": client}).await_log("mismatch")
    make_cluster().machine(cluster={"ca_file": server}).await_log("Secure Connection")


def test_malformed_and_false_messages_change_no_outcome(cluster):
    client = cluster.client("spoold1.queue.>")
    talk = cluster.client("spoold1.to.>")
    spool = cluster.spool(max_output="1K")
    machine = cluster.machine()
    spool.drop("puppet/a", b"sleep 1000")
    queue, data = client.receive()
    request = Message.read(data)
    talk.await_message(Message.KEEP)

    client.answer(request, Message.RESULT, b"from a machine that does not hold the job")
    noise = random.Random(2)
    for subject in ("spoold1.machines", queue, request.reply_subject()):
        for junk in (noise.randbytes(99), data[:-1], data + b"x", noise.randbytes(300_000)):
            client.publish(subject, junk)
    assert spool.result("puppet/a") == b"sleep 1000"
    for node in spool, machine:
        node.await_log("malformed messages")
        assert node.log().count("malformed messages") == 1

    machine.freeze()
    spool.drop("puppet/b", b"the second")
    while not (data := client.receive()[1]).count(b"the second"):
        pass
    client.answer(Message.read(data), Message.RESULT, b"x" * 1025)
    spool.await_log("a result larger than 'max_output'")
    machine.thaw()
    assert spool.result("puppet/b") == b"the second"


def test_no_result_is_made_of_two_runs(cluster):
    """A machine runs a job again while its first result is on the way, and the word is lost."""
    cluster.keys["lease"] = "1h"
    client = cluster.client("spoold1.queue.>")
    spool = cluster.spool()
    spool.await_log("connected to")
    client.pose_as_machine()
    spool.drop("puppet/a", b"a")
    request = Message.read(client.receive()[1])
    for run, kind, offset, chunk in [
            (1, Message.RESULT, 0, b""), (1, Message.CHUNK, 0, b"11"),
            (2, Message.CHUNK, 2, b"22"),
            (2, Message.RESULT, 0, b""), (2, Message.CHUNK, 0, b"2222")]:
        client.answer(request, kind, chunk, nanoseconds=run, total=4, offset=offset)
    assert spool.result("puppet/a") == b"2222"


def test_no_worker_inherits_the_connection_or_the_secret(cluster):
    spool = cluster.spool()
    machine = cluster.machine()
    spool.drop("puppet/a", b"a")
    spool.result("puppet/a")

    def sockets(pid):
        links = {os.readlink(entry) for entry in os.scandir(f"/proc/{pid}/fd")}
        return {link for link in links if link.startswith("socket:")}

    worker, = machine.workers()
    assert not sockets(worker) & sockets(machine.daemon.pid)
    assert TOKEN.encode() not in (spool.root / "work/status.json").read_bytes()


@pytest.mark.skipif(SANITIZED, reason="the sanitizer keeps freed memory")
def test_large_results_among_quick_jobs_do_not_pile_up_on_a_machine(cluster):
    size = 4_000_000  # Small enough to be made before the rest of a batch is taken back.
    spool, machine = cluster.spool(), cluster.machine()
    quick = {f"puppet/quick{n}": b"quick" for n in range(200)}
    large = {f"puppet/large{n}": b"emit %d" % size for n in range(30)}
    peaks = []
    for jobs in quick, large:
        spool.freeze()  # So that they arrive as one crowd.
        spool.drop_all(jobs)
        spool.thaw()
        for name in jobs:
            spool.outcome(name).unlink()
        with open(f"/proc/{machine.daemon.pid}/status") as status:
            peaks += [int(line.split()[1]) << 10 for line in status if line.startswith("VmHWM")]
    assert spool.files("failed") == []
    assert peaks[1] - peaks[0] < 5 * size


def program(command, more=""):
    return f"[solver p]\ncommand = {command}\n{more}"


def test_a_program_runs_on_a_machine_with_its_jobs_name_and_any_size(cluster):
    sections = program("""/bin/sh -c 'echo "$SPOOLD_JOB ${1##*/}"; cat "$1"' sh {in}""")
    spool = cluster.spool(sections=sections)
    cluster.machine(sections=sections)
    for name, data in {"a b.txt": b"text", "c.pdf": random.Random(4).randbytes(5 << 20)}.items():
        spool.drop(f"p/{name}", data)
        assert spool.result(f"p/{name}") == f"{name} input{name[-4:]}\n".encode() + data


@pytest.mark.parametrize("other", [
    program("/bin/echo hush!"), program("/bin/echo hush", "env = A=1\n"),
    program("/bin/echo hush", "read = /usr\n"), ""], ids=["command", "env", "read", "none"])
def test_a_program_runs_only_where_it_has_the_same_definition(cluster, other):
    client = cluster.client("spoold1.queue.>")
    spool = cluster.spool(sections=program("/bin/echo hush"))
    machine = cluster.machine(sections=other)
    spool.drop("p/a", b"")
    spool.await_status(f"no joined machine has the same [solver p]; {machine.name()} has another"
                       if other else "no joined machine has the solver p")
    machine.configure(workers=1, sections=program("/bin/echo  'hush'"))
    assert machine.reload()
    assert spool.result("p/a") == b"hush\n"
    assert b"hush" not in client.receive()[1]


def test_a_higher_priority_goes_first_whatever_its_solver(cluster):
    """With `workers = 1`, the next job of p is still in in/ each time that the worker is free."""
    sections = (program("/bin/sh -c 'sleep .1; date +%s%N'")
                + "[queue p]\npriority = 1\nworkers = 1\n"
                + "[solver low]\ncommand = /bin/date +%s%N\n")
    client = cluster.client("spoold1.to.>")
    spool = cluster.spool(sections=sections)
    cluster.machine(sections=sections)
    spool.drop("puppet/first", b"sleep 600000")
    client.await_message(Message.KEEP)
    spool.drop_all({f"{queue}/{n}": b"" for queue in ("p", "low") for n in range(8)})
    wait_until(lambda: {name.split("/")[0] for name in spool.files("work/jobs")} >= {"low", "p"})
    succeed(spool, "cancel", "puppet/first")
    high, low = ([int(spool.result(f"{queue}/{n}")) for n in range(8)] for queue in ("p", "low"))
    assert max(high) < min(low)


def test_a_paused_queues_job_starts_on_no_other_machine(cluster):
    client = cluster.client("spoold1.to.>")
    spool, leaving = cluster.spool(), cluster.machine()
    spool.drop("puppet/a", b"sleep 600000")
    client.await_message(Message.KEEP)
    succeed(spool, "pause", "puppet")
    wait_until(lambda: queue_status(spool, "puppet")["paused"])
    leaving.stop()
    cluster.machine()
    spool.drop("blocks/witness", BLOCKS_JOB)  # It needs the only worker.
    assert spool.result("blocks/witness") == BLOCKS_RESULT
    wait_until(lambda: spool.status()["broker"]["in_flight"] == 0)
    succeed(spool, "resume", "puppet")
    wait_until(lambda: [machine["busy"] for machine in spool.status()["machines"]] == [1])


def test_a_machine_of_the_first_release_is_told_and_named(cluster):
    client = cluster.client(f"spoold1.to.{1:016x}.*")
    spool = cluster.spool()
    spool.await_log("connected to")

    def is_named():
        client.pose_as_machine(mark=Message.MARK - 0x100)
        return "the machine posing gets no jobs" in succeed(spool, "status")

    wait_until(is_named)
    assert client.receive()[0].endswith("upgrade_this_machine")
    assert spool.status()["machines"] == []
