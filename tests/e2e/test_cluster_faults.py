"""Machines, the broker and the daemon die in mid-run, and each job still has one right outcome.

Most of these wait out a lease. SPOOLD_CLUSTER_ROUNDS=N lengthens the storm, and adds the slowest.
"""
import errno
import os
import random
import signal

import pytest
from cluster import Message, SlowLink, needs_nats
from faults import faulty, nth
from harness import PATIENCE, spoolctl, wait_until

pytestmark = needs_nats
ROUNDS = int(os.environ.get("SPOOLD_CLUSTER_ROUNDS", 1))
slow = pytest.mark.skipif(ROUNDS == 1, reason="SPOOLD_CLUSTER_ROUNDS is not above 1")


def test_a_storm_of_kills(cluster):
    cluster.keys["lease"] = "2s"
    chance = random.Random(8)
    spool = cluster.spool()
    machines = [cluster.machine(workers=2), cluster.machine(workers=2)]

    def kill_machine():
        machine = chance.choice(machines)
        machine.stop(signal.SIGKILL)
        machine.join()

    def kill_broker():
        cluster.broker.kill()
        cluster.broker.start()

    def kill_daemon():
        spool.stop(signal.SIGKILL)
        spool.start()

    jobs = {}
    for kill in [kill_daemon, kill_broker, kill_machine] * ROUNDS:
        batch = {f"puppet/{len(jobs) + n}": chance.choice([b"sleep 100 ", b"quick "])
                 + chance.randbytes(chance.choice([9, 9, 600_000])) for n in range(30)}
        jobs.update(batch)
        spool.drop_all(batch)
        spool.outcome(next(iter(batch)))
        kill()
    spool.check_all(jobs)


def test_a_stopped_machine_loses_its_job_and_its_late_result_is_dropped(cluster):
    cluster.keys["lease"] = "3s"
    client = cluster.client("spoold1.to.>")
    spool = cluster.spool()
    stopped = cluster.machine()
    spool.drop("puppet/a", b"sleep 2000")
    client.await_message(Message.KEEP)
    stopped.freeze()
    other = cluster.machine()
    assert spool.result("puppet/a") == b"sleep 2000"
    assert other.workers()
    wait_until(lambda: spool.status()["broker"]["lost"] > 0)
    spool.outcome("puppet/a").unlink()

    stopped.thaw()
    other.stop()
    spool.drop("puppet/a", b"the next of that name")
    assert spool.result("puppet/a") == b"the next of that name"
    assert spool.files("out") == ["puppet/a.out"]


def test_a_long_job_outlives_its_lease_and_the_broker(cluster):
    cluster.keys["lease"] = "6s"
    client = cluster.client("spoold1.to.>")
    spool = cluster.spool()
    machine = cluster.machine()
    spool.drop("puppet/a", b"sleep 8000")
    for _ in range(3):
        client.await_message(Message.KEEP)
    cluster.broker.kill()
    cluster.broker.start()
    assert spool.result("puppet/a") == b"sleep 8000"
    spool.await_metric('spoold_jobs_total{queue="puppet",outcome="solved"} 1')
    assert spool.status()["broker"]["sent"] == 1
    assert machine.log().count("connected to") == 2


def test_a_machine_gives_up_the_jobs_of_a_dead_daemon(cluster):
    cluster.keys["lease"] = "2s"
    client = cluster.client("spoold1.to.>")
    spool = cluster.spool()
    machine = cluster.machine()
    spool.drop("puppet/a", b"sleep 600000")
    client.await_message(Message.KEEP)
    worker, = wait_until(machine.workers)
    spool.stop(signal.SIGKILL)
    wait_until(lambda: worker not in machine.processes(), patience=30)


def test_a_request_that_a_dead_daemon_left_holds_no_worker(cluster):
    cluster.keys["lease"] = "1h"
    client = cluster.client("spoold1.queue.>")
    spool = cluster.spool()
    spool.await_log("connected to")
    client.pose_as_machine()
    spool.drop("puppet/stale", b"sleep 600000")
    client.receive()
    spool.stop(signal.SIGKILL)
    cluster.machine()
    other = cluster.spool()
    other.drop("puppet/a", b"a")
    wait_until(lambda: other.files("out"), patience=30)


@pytest.mark.parametrize("how, lease", [(signal.SIGTERM, "1h"), (signal.SIGKILL, "5s")])
def test_jetstream_gives_the_job_of_a_machine_that_ends_to_another(cluster, how, lease):
    cluster.keys["lease"] = lease
    client = cluster.client("spoold1.to.>")
    spool = cluster.spool()
    first = cluster.machine()
    spool.drop("puppet/a", b"sleep 600000")
    client.await_message(Message.KEEP)
    second = cluster.machine()
    spool.await_status(second.name())
    first.stop(how)
    wait_until(second.workers)
    assert spool.status()["broker"]["sent"] == 1


def test_a_daemon_with_no_room_for_the_brokers_thread_says_so_and_tries_again(cluster):
    spool = cluster.node()
    after_libuvs_three = nth(4, "fail", ("pthread_create",), "thread", errno.EAGAIN)
    spool.start(env=faulty(after_libuvs_three))
    spool.await_log("will keep trying: cannot start a thread")
    spool.await_log("connected to")
    spool.stop()


@slow
def test_a_job_that_keeps_killing_its_machine_backs_off_and_others_pass(cluster):
    cluster.keys["lease"] = "2s"
    client = cluster.client("spoold1.queue.>")
    spool = cluster.spool()
    spool.await_log("connected to")
    spool.drop("puppet/deadly", b"deadly")
    for _ in range(3):
        client.pose_as_machine()
        client.answer(Message.read(client.receive()[1]), Message.PROGRESS)
        spool.await_log("has gone silent", spool.log().count("has gone silent") + 1)
    cluster.machine()
    spool.await_status("3 times its machine went silent")
    spool.drop("puppet/mild", b"mild")
    spool.check_all({"puppet/mild": b"mild"})


@pytest.mark.parametrize("part", ["STREAM", "CONSUMER"])
def test_what_is_deleted_on_the_broker_is_made_again(cluster, part):
    client = cluster.client("spoold1.queue.>")
    spool = cluster.spool()
    cluster.machine()
    spool.drop("puppet/a", b"a")
    consumer = "." + client.receive()[0].split(".")[-1] if part == "CONSUMER" else ""
    spool.result("puppet/a")
    wait_until(lambda: client.call(f"{part}.DELETE.spoold{consumer}").get("success"))
    spool.drop("puppet/b", b"b")
    spool.check_all({"puppet/a": b"a", "puppet/b": b"b"})


def test_without_a_broker_no_job_fails_and_once_ends(cluster):
    cluster.broker.kill()
    spool = cluster.spool()
    spool.drop("puppet/a", b"a")
    spool.stop()
    assert spool.once() == 2
    assert "the broker cannot be used" in spool.log() and spool.files("out") == []
    spool.configure(workers=1)
    assert spool.once() == 0
    spool.check_all({"puppet/a": b"a"})


def test_a_stop_does_not_wait_for_a_broker_that_hangs(cluster):
    """A TLS handshake has no time limit in libnats, so a wait for its thread would never end."""
    connected = cluster.spool()
    connected.await_log("connected to")
    cluster.broker.process.send_signal(signal.SIGSTOP)
    connected.stop()
    with cluster.mute_broker() as (url, await_handshake):
        machine = cluster.machine(cluster={"url": url})
        await_handshake()
        machine.stop()


def test_a_stop_runs_no_exit_handler_beside_the_threads_of_libnats(cluster):
    """That of OpenSSL frees what they use, also without TLS."""
    machine = cluster.node(workers=1)
    machine.spawn("--join", env=faulty(nth(1, "kill", ("exit",), "*")))
    machine.await_log("connected")
    machine.stop()


def test_a_handshake_that_never_ends_gives_way_to_a_reload_or_the_next_address(cluster):
    with cluster.mute_broker() as (url, await_handshake):
        machine = cluster.machine(cluster={"url": url})
        await_handshake()
        machine.configure(workers=1)
        assert machine.reload()
        spool = cluster.spool(cluster={"url": f"{url} {cluster.broker.url}"})
        await_handshake()
        spool.drop("puppet/a", b"a")
        spool.check_all({"puppet/a": b"a"})
        assert "connecting timed out" in spool.log()


def test_a_slow_link_is_not_taken_for_a_dead_one(cluster):
    """Each way the file takes longer than a lease."""
    link = SlowLink(cluster.broker, rate=32_000)
    cluster.stack.callback(link.close)
    spool, machine = cluster.spool(), cluster.machine(cluster={"url": link.url})
    jobs = {"puppet/a": random.Random(3).randbytes(350_000)}
    spool.drop_all(jobs)
    wait_until(lambda: spool.files("out"), patience=3 * PATIENCE)
    spool.check_all(jobs)
    assert "cannot use" not in machine.log() and "gone silent" not in spool.log()
    assert spool.status()["broker"]["lost"] == 0


def test_the_health_check_names_a_lost_broker_and_a_lack_of_machines(cluster):
    def verdict():
        result = spoolctl("status", "--check", "--spool", spool.root)
        return result.returncode, result.stdout.decode()
    spool = cluster.spool()
    wait_until(lambda: verdict()[0] == 1 and "no machine has joined" in verdict()[1])
    cluster.machine()
    wait_until(lambda: verdict() == (0, ""))
    cluster.broker.kill()
    wait_until(lambda: "is unreachable or unusable" in verdict()[1])
