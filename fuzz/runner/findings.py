"""Keeps one target's findings: a folder for each distinct failure, with its input and report.

A plugin's finding also has the file `options`, and its input is exactly what the plugin was given.
Without that file, the input is an engine's."""

import hashlib
import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from .engines import Suspect
from .failure import HANG, Failure
from .targets import Target
from .triage import Case, Triage


def is_input(path: Path) -> bool:
    """Whether this is the input of a finding."""
    report = path.with_name("report.txt")
    return path.name == "input" and report.is_file() and b"\nReplay: " in report.read_bytes()


def load(folder: Path) -> Case:
    path = folder / "options"
    options = tuple(os.fsdecode(path.read_bytes()).split("\n")[:-1]) if path.exists() else None
    return Case((folder / "input").read_bytes(), options)


@dataclass(frozen=True)
class Findings:
    target: Target
    state: Path
    triage: Triage
    command: list[str]  # The runner, with the flags that a replay needs.

    def folders(self) -> list[Path]:
        """After review(), those that failed in this campaign."""
        ours = re.compile(re.escape(self.target.name) + r"\.[\w-]+\.\w{8}")
        return [path.parent for path in sorted(self.state.glob("findings/*/input"))
                if ours.fullmatch(path.parent.name)]

    def _folder(self, found: Failure) -> Path:
        digest = hashlib.sha256(repr(found.place).encode()).hexdigest()[:8]
        return self.state / "findings" / f"{self.target.name}.{found.kind}.{digest}"

    def _is_known(self, found: Failure) -> bool:
        return self._folder(found) in self.folders()

    def _keep(self, case: Case, found: Failure, finder: str) -> None:
        folder = self._folder(found)
        folder.mkdir(parents=True, exist_ok=True)
        options = [word for option in case.options or () for word in ("-o", option)]
        replay = shlex.join([*self.command, "--replay", str(folder / "input"), *options,
                             *self.target.arguments()])
        if case.options is not None:
            (folder / "options").write_bytes(os.fsencode("".join(f"{o}\n" for o in case.options)))
        (folder / "report.txt").write_text(
            f"Target: {self.target.name}\nKind: {found.kind}\nFound by: {finder}\n"
            f"Replay: {replay}\n\n{found.report}", encoding="utf-8", errors="surrogateescape")
        (folder / "input").write_bytes(case.data)
        print(f"{self.target.name}: FINDING by {finder}: {found.kind}",
              *(f"in {place}" for place in found.place[:1]), f"\n    {folder / 'report.txt'}")

    def _normal(self, case: Case) -> Case:
        """In the form in which this target's findings are kept."""
        if not self.target.plugin:
            return Case(self.triage.encode(case))
        return self.triage.decode(case.data) if case.options is None else case

    def check(self, case: Case, finder: str) -> bool:
        """Runs one input, and keeps it if its failure is new. True if it passes."""
        case = self._normal(case)
        found = self.triage.confirm(case)
        if found and not self._is_known(found):
            self._keep(*self.triage.minimise(case, found), finder)
        return not found

    def consider(self, suspect: Suspect, finder: str) -> None:
        if suspect.slow and self._is_known(Failure(HANG, (), "")):
            return
        if self.check(Case(suspect.data), finder) and not suspect.slow:
            found = Failure("unrepeatable", (), "This input failed only after others, so some state"
                            f" outlives a job.\n\n{suspect.evidence}")
            if not self._is_known(found):
                self._keep(self._normal(Case(suspect.data)), found, finder)

    def review(self) -> list[Case]:
        """Runs those of earlier campaigns. Moves aside, and returns, the inputs that now pass."""
        passing, failing = [], set()
        for folder in self.folders():
            case = self._still_valid(self._normal(load(folder)))
            if not (found := self.triage.confirm(case)):
                passing.append(case)
                self._retire(folder)
                continue
            if self._folder(found) not in failing:
                self._keep(case, found, "an earlier campaign")
                failing.add(self._folder(found))
            if folder not in failing:  # An edit has moved the fault to another line.
                shutil.rmtree(folder)
        return passing

    def _still_valid(self, case: Case) -> Case:
        """Without the options that the plugin has since stopped taking."""
        if not case.options:
            return case
        return Case(case.data, tuple(filter(self.triage.takes, case.options)))

    def _retire(self, folder: Path) -> None:
        place = self.state / "mended" / folder.name
        shutil.copytree(folder, place, dirs_exist_ok=True)
        shutil.rmtree(folder)
        print(f"{self.target.name}: an earlier finding now passes, and has moved to {place}")
