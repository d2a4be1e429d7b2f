"""One target's inputs, shared by the engines. Like libFuzzer, we name a file by its SHA-1."""

import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from . import limits, process


@dataclass(frozen=True)
class Reach:
    """What a corpus covers, by libFuzzer's count. A feature is an edge and a class of hit count."""
    edges: int
    features: int


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def files(self) -> list[Path]:
        return [path for path in self.folder.iterdir() if path.is_file()]

    def _place(self, data: bytes) -> Path:
        return self.folder / hashlib.sha1(data, usedforsecurity=False).hexdigest()

    def longest(self) -> int:
        """libFuzzer cuts off what is longer than it was told to expect."""
        return max([1, *(path.stat().st_size for path in self.files())])

    def add_data(self, data: bytes, moment: float | None = None) -> None:
        place = self._place(data)
        if not place.exists():
            place.write_bytes(data)
            os.utime(place, None if moment is None else (moment, moment))

    def add(self, source: Path) -> None:
        """Keeps the file's time, which says when its path was found."""
        self.add_data(source.read_bytes(), source.stat().st_mtime)

    def copy(self, folder: Path) -> "Corpus":
        """For an engine, while others change this one."""
        copy = Corpus(folder)
        for path in self.files():
            shutil.copyfile(path, folder / path.name)
        return copy

    def adopt_strangers(self) -> None:
        """Renames the files that a user has put here."""
        for path in [path for path in self.folder.rglob("*") if path.is_file()]:
            path.replace(self._place(path.read_bytes()))

    def remove(self, data: bytes) -> bool:
        place = self._place(data)
        present = place.exists()
        place.unlink(missing_ok=True)
        return present

    def prune(self, program: Path, scratch: Path, spared: list[bytes]) -> Reach:
        """Keeps those spared, and the smallest inputs that between them have every feature."""
        kept = scratch / "kept"
        kept.mkdir()
        # libFuzzer hands its own command line to a shell, unquoted, so it gets no path of a user's.
        (scratch / "program").symlink_to(program)
        (scratch / "all").symlink_to(self.folder)
        output = process.must_run(
            ["./program", "-merge=1", "-merge_control_file=merge", "-close_fd_mask=3",
             f"-timeout={limits.HANG_SECONDS}", f"-max_len={self.longest()}",
             *limits.LIBFUZZER_FLAGS, "kept", "all/"],
            scratch / "log", limits.hurried_environment("detect_leaks=0"))
        summary = re.search(r"([1-9]\d*) new features added; (\d+) new coverage edges", output)
        if not summary:
            raise process.failure("pruning the corpus", output)
        for path in set(self.files()) - set(map(self._place, spared)):
            if not (kept / path.name).exists():
                path.unlink()
        return Reach(edges=int(summary[2]), features=int(summary[1]))
