"""Drives libFuzzer and AFL++ through one interface: a turn that finds additions to a corpus."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import limits, process
from .corpus import Corpus
from .programs import constants_of
from .targets import Target

OVERTIME_SECONDS = 60  # An engine that is this late is ended.


@dataclass(frozen=True)
class Suspect:
    """An input that failed for an engine, and may or may not fail again."""
    data: bytes
    slow: bool
    evidence: str


@dataclass
class Turn(ABC):
    """One run of one engine. Its results can be read also after it was interrupted."""
    program: Path
    corpus: Corpus
    target: Target
    scratch: Path
    longest: int  # Of the inputs that it reads and makes.

    @abstractmethod
    def run(self, seconds: float, stop_early: bool, pulse: Callable[[], None]) -> None:
        ...

    @abstractmethod
    def executions(self) -> int:
        ...

    @abstractmethod
    def suspects(self) -> list[Suspect]:
        ...

    @abstractmethod
    def additions(self) -> list[Path]:
        ...

    def growth(self) -> list[tuple[int, int]]:
        """After how many executions it had how many of libFuzzer's edges, if it can tell."""
        return []

    def progress(self) -> str:
        return f"{self.executions():,} executions so far"

    @property
    def log(self) -> Path:
        return self.scratch / "log"


class LibFuzzerTurn(Turn):
    """Always ends at its first failure."""

    def run(self, seconds: float, stop_early: bool, pulse: Callable[[], None]) -> None:
        whole_seconds = max(round(seconds) - 1, 1)  # It stops only once it is a second over.
        # A plugin's inputs are lengthened by plugin/mutator.c.
        flags = [f"-max_total_time={whole_seconds}", "-reload=0", "-entropic_scale_per_exec_time=1",
                 f"-len_control={0 if self.target.plugin else 20}"]
        if self.target.dictionary.exists():
            flags.append(f"-dict={self.target.dictionary}")
        (self.scratch / "additions").mkdir()
        flags.append("additions")
        self._run(flags, limits.hurried_environment("detect_leaks=1"), seconds, pulse)

    def screen(self) -> None:
        """Runs the corpus as it stands, with every check on."""
        self._run(["-runs=0"], limits.environment(symbols=False), math.inf, lambda: None)

    def _run(self, flags: list[str], environment: dict[str, str], seconds: float,
             pulse: Callable[[], None]) -> None:
        outcome = process.run(
            [self.program, *flags, *limits.LIBFUZZER_FLAGS, f"-timeout={limits.HANG_SECONDS}",
             f"-max_len={self.longest}", "-close_fd_mask=3", "-print_funcs=0",
             "-print_final_stats=1", self.corpus.folder],
            self.log, environment, seconds + OVERTIME_SECONDS, pulse)
        finished = outcome.status == 0 and re.search(r"(?m)^Done \d+ runs", outcome.output)
        if not finished and not outcome.overdue and not self.suspects():
            raise process.failure(self.program.name, outcome.output)

    def additions(self) -> list[Path]:
        return list(self.scratch.glob("additions/*"))

    def growth(self) -> list[tuple[int, int]]:
        lines = re.findall(r"^#(\d+)\s+(?:INITED|NEW) +cov: (\d+)", process.read_log(self.log),
                           re.MULTILINE)
        return [(int(executions), int(edges)) for executions, edges in lines]

    def executions(self) -> int:
        counts = re.findall(r"^(?:#|stat::number_of_executed_units: )(\d+)",
                            process.read_log(self.log), re.MULTILINE)
        return max(map(int, counts), default=0)

    def suspects(self) -> list[Suspect]:
        evidence = process.read_log(self.log)[-8192:]
        return [Suspect(path.read_bytes(), kind == "timeout", evidence)
                for kind in ("crash", "leak", "oom", "timeout")
                for path in self.scratch.glob(f"{kind}-*")]


class AflTurn(Turn):
    """Looks for no leaks. Those show when its additions to the corpus are screened."""

    MOST_SUSPECTS = 20  # Of each kind. One fault gives many, and the next turn finds the rest.
    ENVIRONMENT = {
        **limits.hurried_environment("abort_on_error=1:detect_leaks=0:allocator_may_return_null=0:"
                                     f"max_allocation_size_mb={limits.MEMORY_MIB}"),
        "AFL_NO_UI": "1",
        "AFL_FAST_CAL": "1",
        "AFL_DISABLE_TRIM": "1",  # It would cut a long seed down to what reaches the same code.
        "AFL_FORKSRV_INIT_TMOUT": "60000",
        # It must run on a machine that is shared, and not tuned for it.
        "AFL_NO_AFFINITY": "1",
        "AFL_SKIP_CPUFREQ": "1",
        "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1",
    }

    def run(self, seconds: float, stop_early: bool, pulse: Callable[[], None]) -> None:
        environment = {**self.ENVIRONMENT, **({"AFL_BENCH_UNTIL_CRASH": "1"} if stop_early else {})}
        flags = ["-V", str(round(seconds)), "-G", str(self.longest), "-c", "0", "-l", "2",
                 "-t", str(1000 * limits.HANG_SECONDS), "-m", "none"]
        for dictionary in (self.target.dictionary, constants_of(self.program)):
            if dictionary.exists() and dictionary.stat().st_size > 0:
                flags += ["-x", str(dictionary)]
        outcome = process.run(
            ["afl-fuzz", *flags, "-i", self.corpus.folder, "-o", self.scratch / "out", "--",
             self.program], self.log, environment, seconds + OVERTIME_SECONDS, pulse)
        if outcome.status != 0 and not outcome.overdue:
            raise process.failure("afl-fuzz", re.sub(r"\x1b\[[0-9;?]*\w", "", outcome.output))

    def additions(self) -> list[Path]:
        return [path for path in self._found("queue") if ",orig:" not in path.name]

    def _found(self, folder: str) -> list[Path]:
        return sorted((self.scratch / "out" / "default" / folder).glob("id:*"))

    def executions(self) -> int:
        return sum(int(count) for path in self.scratch.glob("out/default/fuzzer_stats")
                   for count in re.findall(r"execs_done +: (\d+)", process.read_log(path)))

    def progress(self) -> str:
        """It writes down its executions only once a minute, and at the end."""
        return f"{len(self._found('queue')):,} inputs in its queue"

    def suspects(self) -> list[Suspect]:
        return [Suspect(path.read_bytes(), folder == "hangs", f"AFL++ saved it as {path.name}\n")
                for folder in ("crashes", "hangs")
                for path in self._found(folder)[:self.MOST_SUSPECTS]]


ENGINES: dict[str, type[LibFuzzerTurn] | type[AflTurn]] = {
    "libfuzzer": LibFuzzerTurn,
    "afl": AflTurn,
}
