"""Small jobs through spoold, direvent and an inotifywait loop. Usage: spool.py BUILD

The other two get the cheapest handler there is: `cp`, with no solver and no sync.
"""
import contextlib
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

JOB = b"5\nmove 4 onto 0\npile 0 over 2\nmove 1 over 4\nquit\n"
RESULT = b"0:\n1:\n2: 2 0 4 1\n3: 3\n4:\n"
BURST = 10_000
SINGLES = 200
GIVE_UP_AFTER = 5  # seconds without a new result


def spoold(home):
    """With no wait for a file to settle, since the other two have none."""
    (home / "conf").write_text(f"[spoold]\nspool = {home}\nsettle = 0ms\n")
    return [Path(sys.argv[1]).resolve() / "bin/spoold", "--config", home / "conf"], RESULT


def direvent(home):
    (home / "conf").write_text(f"""watcher {{
        path {home}/in/blocks;
        event create;
        command "/bin/cp $file {home}/out/blocks/${{file}}.out";
    }}""")
    return ["direvent", "--foreground", home / "conf"], JOB


def inotifywait(home):
    loop = ('inotifywait -qm -e moved_to --format %f "$0/in/blocks" | while read -r name; do '
            'cp "$0/in/blocks/$name" "$0/out/blocks/$name.out"; done')
    return ["sh", "-c", loop, home], JOB


@contextlib.contextmanager
def running(program, home):
    for folder in ("in/blocks", "out/blocks", "stock"):
        (home / folder).mkdir(parents=True)
    command, expected = program(home)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            time.sleep(1)
            yield process
        finally:
            os.killpg(process.pid, signal.SIGTERM)
    assert all(path.read_bytes() == expected for path in (home / "out/blocks").iterdir())


def stock(home, names):
    """Files that are written and synced before the clock starts, to be renamed in."""
    for name in names:
        (home / "stock" / name).write_bytes(JOB)
    os.sync()
    return [(f"{home}/stock/{name}", f"{home}/in/blocks/{name}", f"{home}/out/blocks/{name}.out")
            for name in names]


def appears(path, pause):
    deadline = time.perf_counter() + GIVE_UP_AFTER
    while not os.path.exists(path):
        if time.perf_counter() > deadline:
            return False
        time.sleep(pause)
    return True


def latencies(home):
    for source, target, result in stock(home, [f"single{n}" for n in range(SINGLES)]):
        time.sleep(0.01)
        start = time.perf_counter()
        os.rename(source, target)
        assert appears(result, 0.00005)
        yield time.perf_counter() - start


def beside_neighbour(home, mebibytes):
    """The seconds that 50 jobs take, just after another program has written that much."""
    for turn in range(5):
        paths = stock(home, [f"beside{mebibytes}-{turn}-{n}" for n in range(50)])
        with (home / "neighbour").open("wb") as file:
            file.writelines([bytes(1 << 20)] * mebibytes)
        start = time.perf_counter()
        for source, target, _ in paths:
            os.rename(source, target)
        assert all(appears(result, 0.00005) for _, _, result in paths)
        yield time.perf_counter() - start
        (home / "neighbour").unlink()


def burst(home):
    """Returns jobs a second, and how many were missed."""
    paths = stock(home, [str(n) for n in range(BURST)])
    start = end = time.perf_counter()
    for source, target, _ in paths:
        os.rename(source, target)
    for _, _, result in paths:
        if not appears(result, 0.005):
            break
        end = time.perf_counter()
    done = sum(os.path.exists(result) for _, _, result in paths)
    return done / (end - start), BURST - done


def status_total(pid, field):
    return sum(int(re.search(rf"^{field}:\s*(\d+)", status.read_text(), re.M)[1])
               for status in Path(f"/proc/{pid}/task").glob("*/status"))


def report_idle(process):
    time.sleep(40)  # until its idle workers have been ended
    before = status_total(process.pid, "voluntary_ctxt_switches")
    time.sleep(20)
    switches = status_total(process.pid, "voluntary_ctxt_switches") - before
    resident = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * 4096
    print(f"{'':14}idle afterwards: {resident / 2**20:.1f} MiB, "
          f"{switches / 4:.0f} thread wake-ups in each rescan of 5 s")


def main():
    print(f"{'':14}{'jobs/s':>8}{'missed':>8}{'median ms':>11}{'99th ms':>9}")
    for program in (direvent, inotifywait, spoold):
        with tempfile.TemporaryDirectory() as home, running(program, Path(home)) as process:
            times = list(latencies(Path(home)))
            rate, missed = burst(Path(home))
            print(f"{program.__name__:14}{rate:8.0f}{missed:8}"
                  f"{statistics.median(times) * 1000:11.2f}"
                  f"{statistics.quantiles(times, n=100)[98] * 1000:9.2f}", flush=True)
            if program is spoold:
                quiet, busy = (statistics.median(beside_neighbour(Path(home), mebibytes)) * 1000
                               for mebibytes in (0, 1024))
                print(f"{'':14}50 jobs: {quiet:.1f} ms; beside 1 GiB unsynced, {busy:.1f} ms")
                report_idle(process)


if __name__ == "__main__":
    main()
