"""Machines, the broker and the daemon die in mid-run, and each job still has one right outcome.

Most of these wait out a lease. SPOOLD_CLUSTER_ROUNDS=N lengthens the storm, and adds the slowest.
"""
import errno
import json
import os
import random
import signal

import pytest
from cluster import Message, needs_nats
from faults import faulty, nth
from harness import wait_until

pytestmark = needs_nats
ROUNDS = int(os.environ.get("SPOOLD_CLUSTER_ROUNDS", 1))
slow = pytest.mark.skipif(ROUNDS == 1, reason="SPOOLD_CLUSTER_ROUNDS is not above 1")


def check_all(spool, jobs):
    for name, data in jobs.items():
        assert spool.result(name) == data
    assert spool.files("out") == sorted(f"{name}.out" for name in jobs)
    assert len(spool.files("done")) == len(jobs) and spool.files("failed") == []


def test_a_storm_of_kills(cluster):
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
    check_all(spool, jobs)


def test_a_stopped_machine_loses_its_job_and_its_late_result_is_dropped(cluster):
    client = cluster.client("spoold1.to.>")
    spool = cluster.spool()
    stopped = cluster.machine()
    spool.drop("puppet/a", b"sleep 1000")
    client.await_message(Message.KEEP)
    stopped.freeze()
    other = cluster.machine()
    assert spool.result("puppet/a") == b"sleep 1000"
    assert other.workers()
    spool.await_metric("spoold_cluster_jobs_lost_total 1")
    spool.outcome("puppet/a").unlink()

    stopped.thaw()
    other.stop()
    spool.drop("puppet/a", b"the next of that name")
    assert spool.result("puppet/a") == b"the next of that name"
    assert spool.files("out") == ["puppet/a.out"]


def test_a_long_job_outlives_its_lease_and_the_broker(cluster):
    cluster.keys["lease"] = "3s"
    client = cluster.client("spoold1.to.>")
    spool = cluster.spool()
    machine = cluster.machine()
    spool.drop("puppet/a", b"sleep 5000")
    client.await_message(Message.KEEP)
    cluster.broker.kill()
    cluster.broker.start()
    assert spool.result("puppet/a") == b"sleep 5000"
    spool.await_metric('spoold_jobs_total{queue="puppet",outcome="solved"} 1')
    assert spool.status()["broker"]["sent"] == 1
    assert machine.log().count("connected to") == 2


def test_a_machine_gives_up_the_jobs_of_a_dead_daemon(cluster):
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
    client = cluster.client("spoold1.jobs.>")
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


def test_a_machine_that_leaves_gives_its_job_back_at_once(cluster):
    cluster.keys["lease"] = "1h"
    spool = cluster.spool()
    leaving = cluster.machine()
    spool.drop("puppet/a", b"sleep 500")
    wait_until(leaving.workers)
    leaving.stop()
    cluster.machine()
    check_all(spool, {"puppet/a": b"sleep 500"})


def test_a_daemon_with_no_room_for_the_brokers_thread_says_so_and_tries_again(cluster):
    spool = cluster.node()
    after_libuvs_three = nth(4, "fail", ("pthread_create",), "thread", errno.EAGAIN)
    spool.start(env=faulty(after_libuvs_three))
    spool.await_log("will keep trying: cannot start a thread")
    spool.await_log("connected to")
    spool.stop()


@slow
def test_a_job_that_keeps_killing_its_machine_rests_and_others_pass(cluster):
    client = cluster.client("spoold1.jobs.>")
    spool = cluster.spool()
    spool.await_log("connected to")
    spool.drop("puppet/deadly", b"deadly")
    for _ in range(3):
        client.pose_as_machine()
        client.answer(Message.read(client.receive()[1]), Message.HOLD)
        spool.await_log("has gone silent", spool.log().count("has gone silent") + 1)
    cluster.machine()
    spool.await_status("3 times its machine went silent")
    spool.drop("puppet/mild", b"mild")
    check_all(spool, {"puppet/mild": b"mild"})


@slow
def test_a_deleted_queue_is_made_again(cluster):
    client = cluster.client("spoold1.jobs.>")
    spool = cluster.spool()
    cluster.machine()
    spool.drop("puppet/a", b"a")
    queue = client.receive()[0].split(".")[-1]
    spool.result("puppet/a")
    assert json.loads(client.request(f"$JS.API.STREAM.DELETE.{queue}"))["success"]
    spool.drop("puppet/b", b"b")
    check_all(spool, {"puppet/a": b"a", "puppet/b": b"b"})


def test_without_a_broker_no_job_fails_and_once_ends(cluster):
    cluster.broker.kill()
    spool = cluster.spool()
    spool.drop("puppet/a", b"a")
    spool.stop()
    assert spool.once() == 2
    assert "the broker cannot be used" in spool.log() and spool.files("out") == []
    spool.configure(workers=1)
    assert spool.once() == 0
    check_all(spool, {"puppet/a": b"a"})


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
