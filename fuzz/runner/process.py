"""Runs other programs so that none of them, and nothing that they start, outlives its turn."""

import contextlib
import ctypes
import os
import resource
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import CannotRun

Command = Sequence[str | Path]

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
ADDR_NO_RANDOMIZE = 0x0040000
PULSE_SECONDS = 10
GRACE_SECONDS = 5
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
LIBC = ctypes.CDLL(None)


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str
    cpu_seconds: float
    overdue: bool  # We ended it.


def take_charge() -> None:
    """Call once in each process, before it runs anything."""
    # AFL++'s fork server leaves its session, so no process group holds it. Orphans come to us.
    LIBC.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # clang 14's sanitizers crash at start on kernels that randomise 32 bits of an address.
    LIBC.personality(ADDR_NO_RANDOMIZE)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def end_with_parent() -> None:
    LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)


def _children() -> list[int]:
    children = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(stat.parent.name))
    return children


def end_orphans() -> None:
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)  # Raises once we have no child left.
            for child in _children():
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _end(child: subprocess.Popen[bytes]) -> None:
    """Asks first, which lets an engine write its figures and free its shared memory."""
    child.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(GRACE_SECONDS)
    child.kill()
    child.wait()
    end_orphans()


def cpu_seconds() -> float:
    """User and system time of all the programs that have ended so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def read_log(log: Path) -> str:
    return log.read_text(encoding="utf-8", errors="backslashreplace")


def run(command: Command, log: Path, environment: Mapping[str, str] = {},
        seconds: float = float("inf"), pulse: Callable[[], None] = lambda: None) -> Outcome:
    """Runs a command in the folder of `log`, which takes its output, for at most `seconds`."""
    cpu_before, deadline = cpu_seconds(), time.monotonic() + seconds
    with log.open("wb") as output:
        # A group of its own leaves Ctrl-C to us. A whole session would also escape `nice`, on a
        # kernel that shares the processors by session.
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=log.parent,
            env={**os.environ, **environment}, process_group=0, preexec_fn=end_with_parent)
    try:
        while child.returncode is None and (left := deadline - time.monotonic()) > 0:
            try:
                child.wait(min(left, PULSE_SECONDS))
            except subprocess.TimeoutExpired:
                pulse()
    finally:
        overdue = child.returncode is None
        _end(child)
    return Outcome(child.returncode, read_log(log), cpu_seconds() - cpu_before, overdue)


def failure(what: str, output: str) -> CannotRun:
    return CannotRun("\n".join([f"{what} failed:", *output.splitlines()[-40:]]))


def must_run(command: Command, log: Path, environment: Mapping[str, str] = {}) -> str:
    outcome = run(command, log, environment)
    if outcome.status != 0:
        raise failure(str(command[0]), outcome.output)
    return outcome.output
