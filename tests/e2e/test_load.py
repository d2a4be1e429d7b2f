"""Floods, turns, slow disks, and what the daemon holds on to."""
import os
import re
import resource
import signal
import statistics
import time
from pathlib import Path

import pytest
from disks import spool_on_tmpfs
from faults import SYNCS, acts, faulty, nth, rule
from harness import PATIENCE, SANITIZED, wait_until
from ledger import LONG
from scenes import empty
from timing import held_still


def flood(spool, count):
    for number in range(count):
        with open(f"{spool.root}/in/puppet/{number}", "wb", buffering=0) as file:
            file.write(b"%d" % number)


def await_results(spool, count):
    """Checks the results of flood(), and removes them and their inputs."""
    for number in range(count):
        path = f"{spool.root}/out/puppet/{number}.out"
        wait_until(lambda: os.path.exists(path), path)
        with open(path, "rb", buffering=0) as file:
            assert file.read() == b"%d" % number
        os.unlink(path)
    inputs = list(os.scandir(spool.root / "done/puppet"))
    assert len(inputs) == count and spool.files("out") == []
    for entry in inputs:
        os.unlink(entry)


@pytest.fixture
def roomy_spool(spool, quick_spool):
    if LONG:
        with spool_on_tmpfs(spool, "3g"):
            yield spool
    else:
        yield quick_spool


def test_a_flood_that_overflows_inotify(roomy_spool):
    """The daemon is held still, and has no rescan to fall back on. A file makes three events."""
    spool = roomy_spool
    room = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    count = 50000 if LONG else 6000
    if 3 * count <= room:
        pytest.skip(f"inotify's queue of {room} events would not overflow")
    spool.configure(rescan="1h")
    spool.start()
    flood(spool, 1)
    await_results(spool, 1)
    with held_still(spool):
        flood(spool, count)
    await_results(spool, count)


def test_scans_that_outlast_rescan_leave_time_for_jobs(quick_spool):
    spool, ledger = quick_spool, empty(quick_spool, rescan="10ms")
    ledger.drop_mixture(8)
    spool.start(env=faulty(rule("delay", ("fdopendir",), "*/in/puppet", 50)))
    wait_until(lambda: len(spool.files("out")) == 8)


def order_of_running(spool):
    return sorted(spool.files("out"),
                  key=lambda file: int((spool.root / "out" / file).read_text().split()[2]))


def test_the_oldest_file_goes_first(quick_spool):
    spool, ledger = quick_spool, empty(quick_spool, workers=1)
    ages = [number * 37 % 100 for number in range(100)]
    for age in ages:
        ledger.drop(f"puppet/{age}", b"whoami")
        os.utime(spool.root / f"in/puppet/{age}", (0, 1000 - age))
    assert spool.once() == 0
    assert order_of_running(spool) == [f"puppet/{age}.out" for age in sorted(ages, reverse=True)]


def test_queues_take_turns(quick_spool):
    spool = quick_spool
    ledger = empty(spool, workers=1, sections="[queue other]\nsolver = puppet\n")
    for number in range(10):
        ledger.drop(f"puppet/{number}", b"sleep 30")
    for number in range(10):
        ledger.drop(f"other/{number}", b"sleep 30")
    assert spool.once() == 0
    turns = "".join(re.findall(r"job \d+ (.)\w+/\d+: solved", spool.log()))
    assert len(turns) == 20 and "p" * 5 not in turns and "o" * 5 not in turns, turns


def test_the_loop_runs_on_during_a_slow_sync_and_a_large_job(quick_spool):
    """A large result's sync lasts for ever. Reloads, deadlines and small jobs go on."""
    spool = quick_spool
    spool.configure("[queue brief]\nsolver = puppet\ntimeout = 50ms\n", workers=2)
    spool.start(env=faulty(nth(1, "delay", SYNCS, "*+large.out", 1000 * 10 * PATIENCE)))
    spool.drop("puppet/large", b"large " * 2000000)
    wait_until(lambda: acts(spool, "delay"))
    spool.drop("puppet/small", b"echo")
    spool.drop("brief/endless", b"spin 3000000")
    assert spool.reload()
    assert spool.result("puppet/small") == b"echo"
    assert "timed out" in spool.error("brief/endless")
    spool.stop(signal.SIGKILL)


def test_in_a_flood_only_results_with_names_of_their_own_overtake_a_slow_sync(quick_spool):
    spool = quick_spool
    spool.configure("[queue named]\nsolver = puppet\noutput = latest\n")
    spool.start(env=faulty(nth(1, "delay", SYNCS, "*+first.res", 1000 * 10 * PATIENCE)))
    spool.drop("named/first", b"first")
    wait_until(lambda: acts(spool, "delay"))
    for number in range(1024):
        spool.drop(f"named/{number}", b"later")
    spool.drop("puppet/plain", b"echo")
    assert spool.result("puppet/plain") == b"echo"
    assert spool.files("out") == ["puppet/plain.out"]
    spool.stop(signal.SIGKILL)


def holdings(spool):
    """Resident KiB and descriptors, once a tick has given back what a flood took."""
    time.sleep(0.3)
    process = Path(f"/proc/{spool.daemon.pid}")
    samples = []
    for _ in range(5):
        resident = re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]
        samples.append((int(resident), len(os.listdir(process / "fd")) - 2 * len(spool.workers())))
        time.sleep(0.01)
    return [min(values) for values in zip(*samples)]


def test_memory_and_descriptors_stay_flat(roomy_spool):
    spool, (rounds, count) = roomy_spool, (50, 20000) if LONG else (4, 2000)
    spool.configure(settle="0ms", rescan="200ms")
    spool.start()
    held = []
    for _ in range(rounds):
        flood(spool, count)
        await_results(spool, count)
        os.truncate(spool.log_file, 0)
        held.append(holdings(spool))
    memory, descriptors = zip(*held)
    print(f"{rounds * count} jobs; KiB {memory}; descriptors besides the workers' {descriptors}")
    assert descriptors[-1] <= descriptors[0]
    # The heap takes some floods to reach its size. The long run allows 1 byte a job, and the
    # smallest leak would be 32.
    assert SANITIZED or memory[-1] <= max(memory[:rounds // 2]) + (512 if LONG else 2048)


def cost_of_a_job(spool, backlog):
    """Microseconds of processor time, the workers' included."""
    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    flood(spool, backlog)
    before = spent()
    assert spool.once() == 0
    cost = (spent() - before) / backlog * 1e6
    await_results(spool, backlog)
    spool.log_file.unlink()
    return cost


@pytest.mark.skipif(not LONG, reason="a measurement: set SPOOLD_LONG=1")
def test_a_long_backlog_costs_no_more_for_each_job(roomy_spool):
    assert roomy_spool.once() == 0
    pairs = [(cost_of_a_job(roomy_spool, 20000), cost_of_a_job(roomy_spool, 200000))
             for _ in range(3)]
    short, long = map(statistics.median, zip(*pairs))
    print(f"a job costs {short:.1f} µs in a backlog of 20,000, and {long:.1f} µs in 200,000")
    assert long <= 1.5 * short
