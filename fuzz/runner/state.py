"""The folder that campaigns resume from. One campaign holds it at a time."""

import contextlib
import fcntl
import os
import shutil
import tempfile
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
    def temporary(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.folder / SCRATCH,
                                         ignore_cleanup_errors=True) as folder:
            yield Path(folder)


@contextlib.contextmanager
def hold(folder: Path, private: bool) -> Iterator[State]:
    """A private state is closed to all but its owner, and stays so."""
    folder.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    if private:
        folder.chmod(0o700)
        os.umask(0o077)
    (folder / "findings").mkdir(exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CannotRun(f"another campaign is using {folder}") from None
        (folder / SCRATCH).mkdir(exist_ok=True)
        try:
            yield State(folder)
        finally:
            shutil.rmtree(folder / SCRATCH, ignore_errors=True)
