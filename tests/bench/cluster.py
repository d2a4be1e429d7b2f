"""Jobs through a broker on loopback, to machines that are processes here. Usage: cluster.py BUILD

The spool has no workers of its own, and each machine has one.
"""
import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

os.environ["SPOOLD_BUILD"] = sys.argv[1]
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from cluster import BUILT_WITH_NATS, NATS_SERVER, Cluster  # noqa: E402
from harness import BLOCKS_JOB, BLOCKS_RESULT  # noqa: E402

SLOW_JOBS, SMALL_JOBS, LARGE_SIZE = 60, 20_000, 128 << 20
ROUNDS = 3


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def run_batch(spool, queue, count, job, result):
    """Returns the seconds from the first rename to the last result."""
    stock = Path(tempfile.mkdtemp(dir=spool.home))
    names = [f"{stock.name}-{number}" for number in range(count)]
    for name in names:
        (stock / name).write_bytes(job)
    os.sync()
    start = time.perf_counter()
    for name in names:
        os.rename(f"{stock}/{name}", f"{spool.root}/in/{queue}/{name}")
    for name in names:
        while not os.path.exists(f"{spool.root}/out/{queue}/{name}.out"):
            assert time.perf_counter() - start < 300, spool.log()[-2000:]
            time.sleep(0.005)
    seconds = time.perf_counter() - start
    assert all(spool.result(f"{queue}/{name}") == result for name in names)
    return seconds


def measure(machine_count, *batch):
    """The best round's seconds; and the mean CPU seconds of the daemon, broker and machines."""
    with tempfile.TemporaryDirectory() as home, open(os.devnull, "w") as logs, \
            contextlib.redirect_stdout(logs), contextlib.ExitStack() as stack:
        cluster = Cluster(Path(home) / "cluster", stack)
        spool = cluster.spool(rescan=None)
        machines = [cluster.machine() for _ in range(machine_count)]
        spool.await_log("has joined", machine_count)
        parts = [[spool.daemon], [cluster.broker.process], [node.daemon for node in machines]]
        before = [sum(map(cpu_seconds, part)) for part in parts]
        seconds = min(run_batch(spool, *batch) for _ in range(ROUNDS))
        return seconds, [(sum(map(cpu_seconds, part)) - used) / ROUNDS
                         for part, used in zip(parts, before)]


def report_cost(what, cpu, count):
    print(f"  CPU for {what}: " + ", ".join(
        f"{name} {seconds / count * 1000:.3f} ms"
        for name, seconds in zip(("daemon", "broker", "machine"), cpu)), flush=True)


def main():
    if not (BUILT_WITH_NATS and NATS_SERVER):
        sys.exit("this takes nats-server, and a build with libnats")
    for job in b"spin 100", b"sleep 100":
        one, _ = measure(1, "puppet", SLOW_JOBS, job, job)
        two, _ = measure(2, "puppet", SLOW_JOBS, job, job)
        print(f"{SLOW_JOBS} jobs that {job.decode()} ms: {one:.2f} s on one machine, {two:.2f} s "
              f"on two: {one / two:.2f} times as fast (target 1.9)", flush=True)

    seconds, cpu = measure(32, "puppet", 32 * SLOW_JOBS, b"sleep 100", b"sleep 100")
    print(f"{32 * SLOW_JOBS} jobs that sleep 100 ms: {seconds:.2f} s on 32 machines: "
          f"{32 * one / seconds:.1f} times as fast")
    report_cost("one job", cpu, 32 * SLOW_JOBS)

    seconds, cpu = measure(1, "blocks", SMALL_JOBS, BLOCKS_JOB, BLOCKS_RESULT)
    print(f"{SMALL_JOBS} small jobs on one machine: {SMALL_JOBS / seconds:.0f} a second "
          "(target 7000)")
    report_cost("one job", cpu, SMALL_JOBS)

    large = bytes(LARGE_SIZE)
    seconds, cpu = measure(1, "puppet", 1, large, large)
    print(f"{LARGE_SIZE >> 20} MiB there and back: {seconds:.2f} s (target 2)")
    report_cost("one MiB, each way", cpu, 2 * (LARGE_SIZE >> 20))


if __name__ == "__main__":
    main()
