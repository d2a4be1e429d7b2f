"""What the sandbox and the syncs add to a program, and to a plugin. Usage: programs.py BUILD"""
import os
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from features import EXAMPLES, Spool, fill, flat, timed

COUNT = 2_000
LARGE = 1 << 30
RUNS = 3


def small_files(home):
    fill(home / "bare", files := flat(COUNT))
    bare = timed("xargs", "-n1", f"-P{os.cpu_count()}", "gzip", "-nk",
                 input="\n".join(files).encode(), cwd=home / "bare")
    return bare, Spool(home, "[solver gz]\ncommand = /usr/bin/gzip -n").drain(files, "gz")


def large_file(home):
    spool = Spool(home, "[solver cat]\ncommand = /usr/bin/cat\n"
                        "[queue cat]\nmax_input = 2G\nmax_output = 2G")
    fill(home, files := {"large": os.urandom(1 << 20) * (LARGE >> 20)})
    times = timed("sh", "-c", "cat large >copy && sync copy", cwd=home), spool.drain(files, "cat")
    for path in [path for path in home.rglob("*") if path.stat().st_size == LARGE]:
        path.unlink()
    return times


def processor_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fresh_processes(home):
    """The example plugin is not reusable."""
    example = EXAMPLES.parent / "plugin"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-I", EXAMPLES.parents[1] / "plugins/include",
                    example / "subtitles.c", "-o", home / "subtitles.so"], check=True)
    spool = Spool(home)
    spool.command += "--plugins", home
    before = processor_time()
    spool.drain(flat(COUNT, (example / "tests/tea.in").read_bytes()), "subtitles")
    return (processor_time() - before) / COUNT


def main(top):
    print(f"{'s':34}{'bare':>8}{'spoold':>8}")
    for name, measure in ("gzip on 2,000 small files", small_files), ("cat on 1 GiB", large_file):
        runs = [measure(Path(tempfile.mkdtemp(dir=top))) for _ in range(RUNS)]
        bare, ours = map(statistics.median, zip(*runs))
        print(f"{name:34}{bare:8.2f}{ours:8.2f}", flush=True)
    cost = statistics.median(fresh_processes(Path(tempfile.mkdtemp(dir=top))) for _ in range(RUNS))
    print(f"a job in a fresh process: {cost * 1000:.2f} ms of processor time")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
