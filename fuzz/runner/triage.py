"""Runs one input alone, to confirm that it fails and to make it small."""

import os
import re
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import CannotRun, failure, limits, process
from .failure import Failure

MINIMISE_SECONDS = 15  # Of processor time.
CLOCK_FACTOR = 12  # How many times longer we wait for a program that got little of the processor.


@dataclass(frozen=True)
class Case:
    """With options, as KEY=VALUE, the data is exactly a solver's file. Without, it is what an
    engine makes, which may end in words for them (see harness/job.h)."""
    data: bytes
    options: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Description:
    solver: str
    file_size: int
    options: tuple[str, ...]  # All of them, in the order of the solver's table.


def shrink(data: bytes, still_fails: Callable[[bytes], bool]) -> bytes:
    """Cuts out ever smaller pieces, until no byte can go or the time is up."""
    budget = process.cpu_seconds() + MINIMISE_SECONDS
    deadline = time.monotonic() + CLOCK_FACTOR * MINIMISE_SECONDS
    piece = max(len(data) // 2, 1)
    while True:
        before, tried = len(data), data
        for end in range(len(data), 0, -piece):
            if process.cpu_seconds() > budget or time.monotonic() > deadline:
                return data
            shorter = data[:max(end - piece, 0)] + data[end:]
            if shorter != tried and still_fails(shorter):  # Cuts in a run of one byte are alike.
                data = shorter
            tried = shorter
        if piece == 1 and len(data) == before:
            return data
        piece = max(min(piece, len(data)) // 2, 1)


@dataclass(frozen=True)
class Triage:
    program: Path  # The libFuzzer build, whichever engine found the input.
    scratch: Path
    _words: dict[tuple[str, ...], bytes] = field(default_factory=dict)

    def _run(self, case: Case, seconds: int, environment: dict[str, str],
             wrapper: process.Command = ()) -> process.Outcome:
        path = self.scratch / "input"
        path.write_bytes(case.data)
        if case.options is not None:
            environment = {**environment, "SPOOLD_FUZZ_OPTIONS": "\n".join(case.options)}
        command = [*wrapper, self.program, f"-timeout={seconds}", *limits.LIBFUZZER_FLAGS, path]
        return process.run(command, self.scratch / "log", environment, seconds + 60)

    def describe(self, case: Case) -> Description | None:
        """The job that a solver would get, which is not run. None if the target has no solver."""
        path = self.scratch / "description"
        path.unlink(missing_ok=True)
        environment = {**limits.environment(symbols=False), "SPOOLD_FUZZ_DESCRIBE": str(path)}
        outcome = self._run(case, CLOCK_FACTOR * limits.HANG_SECONDS, environment)
        if refusal := re.search("^broken promise: (bad option: .*)", outcome.output, re.MULTILINE):
            raise CannotRun(refusal[1])
        if not path.exists():
            return None
        solver, size, *options = os.fsdecode(path.read_bytes()).split("\n")[:-1]
        return Description(solver, int(size), tuple(options))

    def takes(self, option: str) -> bool:
        try:
            self.describe(Case(b"", (option,)))
        except CannotRun:
            return False
        return True

    def decode(self, data: bytes) -> Case:
        """The exact job for which an engine's input stands."""
        job = self.describe(Case(data))
        return Case(data[:job.file_size], job.options) if job else Case(data, ())

    def encode(self, case: Case) -> bytes:
        """The reverse, but that a % in a text option becomes a blank."""
        if case.options is None:
            return case.data
        if case.options not in self._words:
            job = self.describe(Case(b"", case.options))
            words = [re.sub("[ %]", "\t", option.partition("=")[2])
                     for option in (job.options if job else ())]
            self._words[case.options] = os.fsencode("%%" + " ".join(words)) if words else b""
        return case.data + self._words[case.options]

    def confirm(self, case: Case) -> Failure | None:
        """The failure with its full report, or None if the input passes."""
        environment = {**limits.environment(symbols=True), "SPOOLD_FUZZ_SHOW": "1"}
        outcome = self._run(case, limits.HANG_SECONDS, environment)
        if ((found := failure.of(outcome)) and found.kind == failure.HANG
                and outcome.cpu_seconds < limits.HANG_SECONDS):
            # At idle priority on a busy machine, anything is slow by the clock.
            again = self._run(case, CLOCK_FACTOR * limits.HANG_SECONDS, environment,
                              ["prlimit", f"--cpu={limits.HANG_SECONDS}"])
            if again.status != -signal.SIGKILL:  # That is the limit, which leaves no stack.
                return failure.of(again)
        return found

    def minimise(self, case: Case, found: Failure) -> tuple[Case, Failure]:
        """With as few options and bytes as give the same failure."""
        def glance(trial: Case) -> Failure | None:
            seconds = 1 if found.kind == failure.HANG else limits.HANG_SECONDS
            environment = limits.environment(symbols=False, leaks=found.kind == "leak")
            return failure.of(self._run(trial, seconds, environment))

        if not (wanted := glance(case)):
            return case, found
        small = case
        for option in case.options or ():
            trial = replace(small, options=tuple(o for o in small.options or () if o != option))
            small = trial if failure.same(wanted, glance(trial)) else small
        small = replace(small, data=shrink(
            small.data, lambda part: failure.same(wanted, glance(replace(small, data=part)))))
        if small != case and (again := self.confirm(small)) and failure.same(again, found):
            return small, again
        return case, found
