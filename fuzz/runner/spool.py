"""Reads the inputs that a spool has kept, and what its queues ran them with."""

import json
import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import CannotRun, limits
from .triage import Case

INPUT_NAME = re.compile(r"\d{16}[.~].*", re.DOTALL)
MOST_SEEDS = 1000  # Of each queue, the latest.


@dataclass(frozen=True)
class Queue:
    name: str  # Empty for in/ itself, whose files any solver may have probed and solved.
    solver: str
    options: tuple[str, ...] = ()
    max_input: float = float("inf")


def _read(path: Path, most: float) -> bytes | None:
    """None for what the daemon gave to no solver either: a link, a FIFO, a file that is too large.
    """
    status = path.lstat()
    if not stat.S_ISREG(status.st_mode) or status.st_size > most:
        return None
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        return file.read(status.st_size)


def _unescape(text: str) -> str:
    return os.fsdecode(text.encode().decode("unicode_escape").encode("latin-1"))


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if not (folder / "failed").is_dir():
            raise CannotRun(f"{folder} is no spool: it has no folder failed/")
        self.queues = {queue.name: queue for queue in self._served()}
        for area in ("failed", "done"):
            for path in (folder / area).iterdir():
                if (path.name not in self.queues and not INPUT_NAME.fullmatch(path.name)
                        and stat.S_ISDIR(path.lstat().st_mode)):
                    self.queues[path.name] = Queue(path.name, solver=path.name)
                    if self.names(area, path.name):
                        print(f"the spool does not say what the queue {path.name!r} runs; taking"
                              " the solver of that name, with its default options")

    def _served(self) -> list[Queue]:
        """As the last daemon on this spool had them."""
        path = self._folder / "work" / "status.json"
        try:
            status = json.loads(path.read_bytes()) if path.exists() else {}
            return [Queue(queue["name"], queue["solver"],
                          tuple(_unescape(queue["options"]).split("\n")[:-1]), queue["max_input"])
                    for queue in status.get("queues", []) if "solver" in queue]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise CannotRun(f"{path} is damaged: {error!r}") from error

    def names(self, area: str, queue: str) -> list[Path]:
        """The latest first."""
        folder = self._folder / area / queue
        paths = folder.iterdir() if folder.is_dir() else ()
        return sorted((path for path in paths if INPUT_NAME.fullmatch(path.name)), reverse=True)

    def queues_of(self, solver: str) -> list[Queue]:
        own = self.queues.get(solver)
        own = own if own and own.solver == solver else Queue(solver, solver)
        return [Queue("", solver, own.options, own.max_input),
                *(queue for queue in self.queues.values() if queue.solver == solver)]

    def failed(self, queue: Queue) -> Iterator[tuple[Path, Case]]:
        return self._cases(self.names("failed", queue.name), queue, queue.max_input)

    def solved(self, queue: Queue) -> Iterator[tuple[Path, Case]]:
        return self._cases(self.names("done", queue.name)[:MOST_SEEDS], queue,
                           max(limits.INPUT_BYTES))

    @staticmethod
    def _cases(paths: list[Path], queue: Queue, most: float) -> Iterator[tuple[Path, Case]]:
        for path in paths:
            try:
                if (data := _read(path, most)) is not None:
                    yield path, Case(data, queue.options)
            except (FileNotFoundError, PermissionError) as error:  # Retried; or refused unread.
                print(f"passing over {str(path)!r}: {error.strerror}")
