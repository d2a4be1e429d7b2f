"""Runs one input alone, to confirm that it fails and to make it small."""

import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import failure, limits, process
from .failure import Failure

MINIMISE_SECONDS = 15
PATIENCE = 12  # How many times longer we wait for a program that got little of the processor.


def shrink(data: bytes, still_fails: Callable[[bytes], bool], seconds: float) -> bytes:
    """Cuts out ever smaller pieces, until no byte can go or the time is up."""
    deadline = time.monotonic() + seconds
    piece = max(len(data) // 2, 1)
    while True:
        before = len(data)
        for end in range(len(data), 0, -piece):
            if time.monotonic() > deadline:
                return data
            shorter = data[:max(end - piece, 0)] + data[end:]
            if still_fails(shorter):
                data = shorter
        if piece == 1 and len(data) == before:
            return data
        piece = max(min(piece, len(data)) // 2, 1)


@dataclass(frozen=True)
class Triage:
    program: Path  # The libFuzzer build, whichever engine found the input.
    scratch: Path

    def _run(self, data: bytes, seconds: int, environment: dict[str, str],
             wrapper: process.Command = ()) -> process.Outcome:
        path = self.scratch / "input"
        path.write_bytes(data)
        command = [*wrapper, self.program, f"-timeout={seconds}", *limits.LIBFUZZER_FLAGS, path]
        return process.run(command, self.scratch / "log", environment, seconds + 60)

    def confirm(self, data: bytes) -> Failure | None:
        """The failure with its full report, or None if the input passes."""
        environment = {**limits.environment(symbols=True), "SPOOLD_FUZZ_SHOW": "1"}
        outcome = self._run(data, limits.HANG_SECONDS, environment)
        if (failure.read(outcome.output).kind == failure.HANG
                and outcome.cpu_seconds < limits.HANG_SECONDS / 2):
            # At idle priority on a busy machine, anything is slow by the clock.
            patient = self._run(data, PATIENCE * limits.HANG_SECONDS, environment,
                                ["prlimit", f"--cpu={limits.HANG_SECONDS}"])
            if patient.status != -signal.SIGKILL:  # That is the limit, which leaves no stack.
                outcome = patient
        return failure.read(outcome.output) if outcome.status != 0 else None

    def _glance(self, data: bytes) -> Failure | None:
        outcome = self._run(data, 1, limits.environment(symbols=False))
        return failure.read(outcome.output) if outcome.status != 0 else None

    def minimise(self, data: bytes, found: Failure) -> tuple[bytes, Failure]:
        wanted = self._glance(data)
        small = shrink(data, lambda part: failure.same(wanted, self._glance(part)),
                       MINIMISE_SECONDS if wanted else 0)
        if small != data and (again := self.confirm(small)) and failure.same(again, found):
            return small, again
        return data, found
