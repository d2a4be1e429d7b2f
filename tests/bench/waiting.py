"""`submit --wait` of one small job, as done/ grows. Usage: waiting.py BUILD

The spool is made in TMPDIR, so that chooses the file system.
"""
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from spool import JOB, running, spoold

ENTRIES = 200_000
LINKS = 50_000  # To one file.
RUNS = 21


@contextlib.contextmanager
def consumer(outcome):
    def take():
        while not over.wait(0.0001):
            outcome.unlink(missing_ok=True)
    over = threading.Event()
    thread = threading.Thread(target=take)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def mean_ms(home, copies):
    def once():
        start = time.perf_counter()
        result = subprocess.run([Path(sys.argv[1]) / "bin/spoolctl", "submit", "--spool", home,
                                 "--queue", "blocks", "--wait", *[home / "job"] * copies],
                                capture_output=True)
        assert result.returncode == 0 or b"has taken" in result.stderr, result.stderr
        return time.perf_counter() - start
    return statistics.mean(once() for _ in range(RUNS)) * 1000


def report(home, entries):
    alone, namesakes = mean_ms(home, 1), mean_ms(home, 4)
    with consumer(home / "out/blocks/job.out"):
        print(f"{entries:10}{alone:10.1f}{mean_ms(home, 1):18.1f}{namesakes:16.1f}", flush=True)


def main():
    print(f"{'in done/':>10}{'ms':>10}{'with a consumer':>18}{'4 of one name':>16}")
    with tempfile.TemporaryDirectory() as name, running(spoold, home := Path(name)):
        (home / "job").write_bytes(JOB)
        report(home, 0)
        for n in range(ENTRIES):
            if n % LINKS == 0:
                (source := home / f"stock/{n}").touch()
            os.link(source, home / f"done/blocks/{n + 1:016}.old{n}")
        os.sync()
        report(home, ENTRIES)


if __name__ == "__main__":
    main()
