"""The folder that campaigns resume from. One campaign holds it at a time."""

import contextlib
import fcntl
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import CannotRun

SCRATCH = ".scratch"


@dataclass(frozen=True)
class State:
    folder: Path

    def scratch(self, purpose: str) -> Path:
        """An empty folder, good until the next call for that purpose."""
        folder = self.folder / SCRATCH / purpose
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder


@contextlib.contextmanager
def hold(folder: Path) -> Iterator[State]:
    (folder / "findings").mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CannotRun(f"another campaign is using {folder}") from None
        try:
            yield State(folder)
        finally:
            shutil.rmtree(folder / SCRATCH, ignore_errors=True)
