"""Keeps one target's findings: a folder for each distinct failure, with its input and report."""

import hashlib
import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from .engines import Suspect
from .failure import HANG, Failure
from .targets import Target
from .triage import Triage


@dataclass
class Findings:
    target: Target
    state: Path
    triage: Triage
    command: list[str]  # The runner, with the flags that a replay needs.
    open: list[Path] = field(default_factory=list)  # Those that failed in this campaign.

    def _folder(self, found: Failure) -> Path:
        digest = hashlib.sha256(repr(found.place).encode()).hexdigest()[:8]
        return self.state / "findings" / f"{self.target.name}.{found.kind}.{digest}"

    def _keep(self, data: bytes, found: Failure, finder: str) -> None:
        folder = self._folder(found)
        folder.mkdir(parents=True, exist_ok=True)
        replay = shlex.join([*self.command, "--replay", str(folder / "input"),
                             *self.target.arguments()])
        (folder / "input").write_bytes(data)
        (folder / "report.txt").write_text(
            f"Target: {self.target.name}\nKind: {found.kind}\nFound by: {finder}\n"
            f"Replay: {replay}\n\n{found.report}", encoding="utf-8", errors="surrogateescape")
        self.open.append(folder)
        print(f"{self.target.name}: FINDING by {finder}: {found.kind}",
              *(f"in {place}" for place in found.place[:1]), f"\n    {folder / 'report.txt'}")

    def consider(self, suspect: Suspect, finder: str) -> None:
        if suspect.slow and self._folder(Failure(HANG, (), "")) in self.open:
            return
        if found := self.triage.confirm(suspect.data):
            if self._folder(found) not in self.open:
                self._keep(*self.triage.minimise(suspect.data, found), finder)
        elif not suspect.slow:
            found = Failure("unrepeatable", (), "This input failed only after others, so some state"
                            f" outlives a job.\n\n{suspect.evidence}")
            if self._folder(found) not in self.open:
                self._keep(suspect.data, found, finder)

    def review(self) -> list[Path]:
        """Runs those of earlier campaigns. Moves aside, and returns, the inputs that now pass."""
        passing = []
        ours = re.compile(re.escape(self.target.name) + r"\.[\w-]+\.\w{8}")
        for path in sorted(self.state.glob("findings/*/input")):
            if not ours.fullmatch(path.parent.name):
                continue
            data = path.read_bytes()
            if not (found := self.triage.confirm(data)):
                passing.append(self._retire(path.parent) / "input")
                continue
            if self._folder(found) not in self.open:
                self._keep(data, found, "an earlier campaign")
            if path.parent not in self.open:  # An edit has moved the fault to another line.
                shutil.rmtree(path.parent)
        return passing

    def _retire(self, folder: Path) -> Path:
        place = self.state / "mended" / folder.name
        shutil.copytree(folder, place, dirs_exist_ok=True)
        shutil.rmtree(folder)
        print(f"{self.target.name}: an earlier finding now passes, and has moved to {place}")
        return place
