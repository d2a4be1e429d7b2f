"""Each feature with 2,000 small jobs, and with ten times as many. Usage: features.py BUILD [WORD]

Every run has a new spool in TMPDIR, so that chooses the file system.
"""
import contextlib
import hashlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from spool import JOB

PROGRAMS = Path(sys.argv[1]).resolve() / "bin"
EXAMPLES = Path(__file__).resolve().parents[2] / "examples/jobs"
COUNTS = 2_000, 20_000
CHAIN = "next = r\n[queue r]\nsolver = blocks\n"


def timed(*command, status=0, **options):
    os.sync()
    start = time.perf_counter()
    result = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                            **options)
    assert result.returncode == status, command[:6]
    return time.perf_counter() - start


def fill(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def flat(count, data=JOB):
    return {f"order-{n}.txt": data for n in range(count)}


def tree(count, in_each):
    return {f"shop {n // in_each // 100}/day {n // in_each % 100}/order-{n}.txt": JOB
            for n in range(count)}


class Spool:
    """With one queue, `q`."""

    def __init__(self, home, keys=""):
        self.root = home / "spool"
        (home / "conf").write_text(f"[spoold]\nspool = {self.root}\nsettle = 0ms\n"
                                   f"resume_wait = 0ms\n[queue q]\nsolver = blocks\n{keys}\n")
        self.command = PROGRAMS / "spoold", "--config", home / "conf"
        timed(*self.command, "--once")

    def drain(self, files, queue="q", status=0):
        fill(self.root / "in" / queue, files)
        seconds = timed(*self.command, "--once", status=status)
        assert not any(path.is_file() for path in (self.root / "in").rglob("*"))
        return seconds

    def ctl(self, command, *arguments, **options):
        return timed(PROGRAMS / "spoolctl", command, "--spool", self.root, *arguments, **options)

    @contextlib.contextmanager
    def served(self):
        with subprocess.Popen(self.command, stderr=subprocess.DEVNULL) as daemon:
            try:
                time.sleep(2)
                yield
            finally:
                daemon.terminate()


def plain(home, count):
    spool = Spool(home)
    yield "a plain queue", spool.drain(flat(count))
    yield "log", spool.ctl("log")
    yield "log --json", spool.ctl("log", "--json")
    yield "log NAME", spool.ctl("log", "q/order-7.txt")
    yield "the same names again", spool.drain(flat(count))


def failures(home, count):
    spool = Spool(home)
    yield "bad inputs", spool.drain(flat(count, b"3\nmove 1 unto 2\nquit\n"), status=1)
    yield "retry --all", spool.ctl("retry", "--all")


def trees(home, count):
    for in_each in 20, 1:
        (home / str(in_each)).mkdir()
        yield (f"a tree, {in_each} in each folder",
               Spool(home / str(in_each), "recursive = yes").drain(tree(count, in_each)))


def markers(home, count):
    files, digest = flat(count), hashlib.sha256(JOB).hexdigest().encode()
    yield "checksum markers", Spool(home, "marker = .sha256").drain(
        files | {f"{name}.sha256": digest for name in files})


def chain(home, count):
    """The second step rejects the first one's result."""
    yield "a chain of two", Spool(home, CHAIN).drain(flat(count), status=1)


def routing(home, count):
    jobs = [(EXAMPLES / f"{name}.txt").read_bytes() for name in ("blocks", "game", "strategy")]
    yield "routing by content", Spool(home).drain(
        {name: jobs[n % len(jobs)] for n, name in enumerate(flat(count))}, queue="")


def backlog(home, count):
    spool, files = Spool(home), flat(count)
    fill(home / "own", files)
    spool.ctl("pause", "q")
    yield "submit", spool.ctl("submit", "--queue", "q", *files, cwd=home / "own")
    with spool.served():
        yield "status, while they wait", spool.ctl("status")


def clients(home, count):
    spool = Spool(home)
    fill(home / "own", tree(count, 20))
    with spool.served():
        yield "submit --output", spool.ctl("submit", "--queue", "q", "--output", home / "a",
                                           home / "own")
    yield "solve --output", timed(PROGRAMS / "spoolctl", "solve", "--solver", "blocks", "--output",
                                  home / "b", home / "own")


def main():
    """Nothing is removed before the end, since ext4 is slow to use a freed inode again."""
    print(f"{'ms':26}{COUNTS[0]:9,}{COUNTS[1]:9,}{'growth':>8}")
    with tempfile.TemporaryDirectory() as top:
        for feature in plain, failures, trees, markers, chain, routing, backlog, clients:
            if sys.argv[2:] and sys.argv[2] not in feature.__name__:
                continue
            few, many = (dict(feature(Path(tempfile.mkdtemp(dir=top)), count)) for count in COUNTS)
            for name in few:
                print(f"{name:26}{few[name] * 1000:9.0f}{many[name] * 1000:9.0f}"
                      f"{many[name] / few[name]:8.1f}", flush=True)


if __name__ == "__main__":
    main()
