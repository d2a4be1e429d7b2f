"""A broker of three nodes. SPOOLD_CLUSTER_ROUNDS=N kills each N times, and -s shows the pauses."""
import os
import time

from cluster import needs_nats
from harness import wait_until

pytestmark = needs_nats
ROUNDS = int(os.environ.get("SPOOLD_CLUSTER_ROUNDS", 1))


def await_three_replicas(cluster):
    client = cluster.client()

    def are_current():
        replicas = client.call("STREAM.INFO.spoold").get("cluster", {}).get("replicas", [])
        return [replica["current"] for replica in replicas] == [True, True]

    wait_until(are_current, "three replicas", patience=120)


def await_outcomes(spool, count, patience):
    wait_until(lambda: len(os.listdir(spool.root / "out/puppet")) >= count, "every job", patience)


def test_each_node_may_be_killed_in_turn(make_cluster):
    cluster = make_cluster(broker_nodes=3)
    spool = cluster.spool(rescan=None)
    cluster.machine(workers=2)
    cluster.machine(cluster={"url": " ".join(reversed(cluster.keys["url"].split()))})
    jobs = {}

    def drop(count):
        batch = {f"puppet/{len(jobs) + n}": b"sleep 50 %d" % n + bytes(100_000 * (n % 8 == 7))
                 for n in range(count)}
        jobs.update(batch)
        spool.drop_all(batch)
        return list(batch)

    for broker in cluster.brokers * ROUNDS:
        await_three_replicas(cluster)
        spool.outcome(drop(30)[0])
        broker.kill()
        killed = time.monotonic()
        drop(10)
        await_outcomes(spool, len(jobs), patience=400)
        print(f"all were done {time.monotonic() - killed:.1f} s after the kill")
        broker.start(keep_store=True)
    spool.check_all(jobs)


def test_a_stream_of_one_replica_outlives_its_node_and_gets_three_when_it_can(make_cluster):
    """While all the nodes are in one zone, the broker allows only one replica."""
    cluster = make_cluster(broker_nodes=3, jetstream={"unique_tag": "zone:"},
                           server_tags=["zone:one"])
    spool = cluster.spool()
    cluster.machine()
    spool.drop("puppet/a", b"a")
    spool.result("puppet/a")
    client = cluster.client()
    home = wait_until(lambda: client.call("STREAM.INFO.spoold").get("cluster", {}).get("leader"))
    broker, = (broker for broker in cluster.brokers if broker.options["server_name"] == home)
    broker.kill()
    killed = time.monotonic()
    spool.drop("puppet/b", b"b")
    await_outcomes(spool, 2, patience=400)
    print(f"it was done {time.monotonic() - killed:.1f} s after the kill")
    for number, broker in enumerate(cluster.brokers):
        broker.kill()
        broker.options["server_tags"] = [f"zone:{number}"]
        broker.start(keep_store=True)
    await_three_replicas(cluster)
    spool.drop("puppet/c", b"c")
    spool.check_all({"puppet/a": b"a", "puppet/b": b"b", "puppet/c": b"c"})
