"""A broker's and an account's limits are worked within, or else named."""
import pytest
from cluster import needs_nats
from cluster_keys import make_operator
from harness import BLOCKS_JOB, BLOCKS_RESULT, wait_until

pytestmark = needs_nats


@pytest.fixture
def limited(make_cluster, tmp_path):
    """Makes a cluster whose account has these limits."""
    def make(**limits):
        options, credentials = make_operator(tmp_path, **limits)
        cluster = make_cluster(**options)
        cluster.keys.update(token_file=None, credentials_file=credentials)
        return cluster
    return make


def solve_many(cluster):
    """Enough quick jobs for full batches, and one in chunks."""
    spool = cluster.spool()
    cluster.machine(workers=2)
    jobs = {"puppet/large": bytes(200_000), **{f"puppet/{n}": b"%d" % n for n in range(250)}}
    spool.drop_all(jobs)
    spool.check_all(jobs)


@pytest.mark.parametrize("limits", [
    {"max_request_batch": 25}, {"max_request_batch": 1}, {"max_ack_pending": 1000},
    {"max_ack_pending": 3}], ids=str)
def test_a_servers_limits(make_cluster, limits):
    solve_many(make_cluster(jetstream={"limits": limits}))


@pytest.mark.parametrize("limits", [
    {"streams": 1, "consumer": 1, "max_ack_pending": 10, "payload": 20_000},
    {"max_bytes_required": True}, {"mem_storage": 0}], ids=str)
def test_an_accounts_limits(limited, limits):
    solve_many(limited(**limits))


@pytest.mark.parametrize("limits, reason", [
    ({"mem_storage": 0, "disk_storage": 1000, "max_bytes_required": True},
     "it refuses the stream: insufficient storage resources"),
    ({"subs": 1}, "maximum subscriptions exceeded"),
    ({"payload": 2000}, "its max_payload is 2000 bytes")])
def test_a_limit_that_stops_everything_is_named(limited, limits, reason):
    limited(**limits).spool().await_status(reason)


def test_a_consumer_too_many_is_named_and_holds_up_no_other_solver(limited):
    cluster = limited(consumer=1)
    spool = cluster.spool()
    cluster.machine()
    spool.drop("blocks/a", BLOCKS_JOB)
    assert spool.result("blocks/a") == BLOCKS_RESULT
    spool.drop("puppet/a", b"a")
    spool.await_status("Warning: the broker refuses the consumer puppet_")
    spool.await_log("maximum consumers limit reached")
    spool.drop("blocks/b", BLOCKS_JOB)
    assert spool.result("blocks/b") == BLOCKS_RESULT
    assert spool.files("failed") == []


def test_a_job_that_the_stream_has_no_room_for_waits_and_says_why(cluster):
    client = cluster.client()
    wait_until(lambda: "config" in client.call(
        "STREAM.CREATE.spoold", name="spoold", subjects=["spoold1.queue.*"], retention="workqueue",
        storage="memory", max_msg_size=10_000))
    spool = cluster.spool()
    cluster.machine()
    spool.drop("puppet/wide", bytes(20_000))
    wait_until(lambda: "the broker refuses a job" in spool.status()["broker"].get("warning", ""))
    spool.drop("puppet/a", b"a")
    spool.check_all({"puppet/a": b"a"})
