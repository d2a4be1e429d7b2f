"""Runs tasks side by side, each in a process of its own, which ends whatever it has started."""

import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterable
from types import FrameType

from . import CannotRun, process

Task = Callable[[], None]


def _ignore(number: int, frame: FrameType | None) -> None:
    """Unlike SIG_IGN, this is not inherited."""


def _interrupt_once(number: int, frame: FrameType | None) -> None:
    signal.signal(signal.SIGTERM, _ignore)
    raise KeyboardInterrupt


def _work(task: Task, complaints: int) -> int:
    """Ctrl-C is left to the parent, which passes it on as SIGTERM."""
    try:
        signal.signal(signal.SIGINT, _ignore)
        signal.signal(signal.SIGTERM, _interrupt_once)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, process.STOP_SIGNALS)
        process.end_with_parent()
        process.take_charge()
        task()
    except KeyboardInterrupt:
        pass
    except Exception as error:
        expected = isinstance(error, (CannotRun, OSError))
        os.write(complaints, os.fsencode(f"{error}\n" if expected else traceback.format_exc()))
        return 2
    return 0


def run(tasks: Iterable[Task], jobs: int, enough: Callable[[], bool] = lambda: False) -> None:
    """Keeps `jobs` of them running until they are done, one fails, or there is `enough`."""
    running: set[int] = set()
    waiting = iter(tasks)
    with open(os.memfd_create("complaints"), "a+b") as complaints:
        try:
            while not enough():
                while len(running) < jobs and (task := next(waiting, None)):
                    sys.stdout.flush()
                    signal.pthread_sigmask(signal.SIG_BLOCK, process.STOP_SIGNALS)
                    if (child := os.fork()) == 0:
                        try:
                            os._exit(_work(task, complaints.fileno()))
                        finally:  # It must never return into the parent's code.
                            os._exit(2)
                    running.add(child)
                    signal.pthread_sigmask(signal.SIG_UNBLOCK, process.STOP_SIGNALS)
                if not running:
                    return
                child, status = os.wait()
                if child in running:  # Or it is an orphan.
                    running.remove(child)
                    if code := os.waitstatus_to_exitcode(status):
                        complaints.seek(0)
                        raise CannotRun(os.fsdecode(complaints.read()).strip()
                                        or f"one of the runner's processes ended with {code}")
        finally:
            for child in running:
                os.kill(child, signal.SIGTERM)
            for child in running:
                os.waitpid(child, 0)
            process.end_orphans()
