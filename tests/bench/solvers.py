"""Time, memory and growth of `spoolctl solve` on large jobs. Usage: solvers.py BUILD"""
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import jobs

MIB = 1 << 20

# The solver, the job, and its sizes. The job is also run with a tenth of each size in a list.
WORKLOADS = {
    "24 blocks, 5M commands": ("blocks", jobs.random_commands, 24, [5_000_000]),
    "1M blocks, 2M commands": ("blocks", jobs.random_commands, [1_000_000], [2_000_000]),
    "tower of 1M, 100k carries": ("blocks", jobs.carried_tower, [1_000_000], [100_000]),
    "1M heaps": ("game", jobs.heaps, [1_000_000]),
    "60k ordinary programs": ("strategy", jobs.ordinary_programs, [60_000]),
    "100k distinct programs": ("strategy", jobs.distinct_programs, [100_000]),
}


def seconds(command, result):
    with result.open("wb") as output:
        start = time.perf_counter()
        subprocess.run(command, stdout=output, check=True)
        return time.perf_counter() - start


def resident(pid):
    """Of a process and its children together."""
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    except OSError:
        return 0
    return pages * 4096 + sum(map(resident, children))


def peak_memory(command):
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, resident(process.pid))
    return peak


def main(spoolctl, scratch):
    job, result = scratch / "job", scratch / "result"
    print(f"{'':36}{'in MiB':>8}{'out MiB':>9}{'ms':>8}{'x of a tenth':>14}{'MiB beyond':>12}")
    for name, (solver, make, *sizes) in WORKLOADS.items():
        command, times = [spoolctl, "solve", "--solver", solver, job], []
        for divisor in (10, 1):
            scaled = [size[0] // divisor if isinstance(size, list) else size for size in sizes]
            job.write_text("\n".join(make(*scaled)) + "\n")
            times.append(statistics.median(seconds(command, result) for _ in range(7)))
        size_in, size_out = job.stat().st_size / MIB, result.stat().st_size / MIB
        beyond = peak_memory(command) / MIB - size_in - size_out
        print(f"{solver:9}{name:27}{size_in:8.1f}{size_out:9.1f}{times[1] * 1000:8.0f}"
              f"{times[1] / times[0]:14.1f}{beyond:12.1f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve() / "bin/spoolctl", Path(folder))
