"""The campaign itself: targets and engines take turns until the time is spent."""

import math
import time

from . import figures, process
from .corpus import Corpus
from .engines import ENGINES, LibFuzzerTurn, Turn
from .findings import Findings
from .programs import Programs
from .state import State
from .targets import Target
from .triage import Triage

LONGEST_TURN_SECONDS = 120  # Then the other engine gets to see what this one has found.


class Subject:
    """One target in one campaign."""

    def __init__(self, target: Target, programs: Programs, state: State, command: list[str],
                 stop_early: bool) -> None:
        self.target = target
        self._programs = programs
        self._state = state
        self._stop_early = stop_early
        self._began = time.time()
        self._sound = False  # Whether there is a corpus, and it passes.
        self._judge = programs.path("libfuzzer", target)
        self._figures_path = state.folder / "figures" / f"{target.name}.json"
        self.figures = figures.Figures.load(self._figures_path)
        self.corpus = Corpus(state.folder / "corpus" / target.name)
        triage = Triage(self._judge, state.scratch(f"triage-{target.name}"))
        self.findings = Findings(target, state.folder, triage, command)

    def stopped(self) -> bool:
        return self._stop_early and bool(self.findings.open)

    def prepare(self) -> None:
        self.corpus.adopt_strangers()
        for path in self.findings.review() + self.target.seeds():
            self.corpus.add(path)
        self._tidy("replaying the corpus")

    def take_turn(self, engine: str, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        # A failure ends libFuzzer, but others may lie behind it.
        while self._sound and not self.stopped():
            self._fuzz(engine, deadline - time.monotonic())
            if deadline - time.monotonic() < 1:
                break

    def _fuzz(self, engine: str, seconds: float) -> None:
        turn = ENGINES[engine](self._programs.path(engine, self.target), self.corpus,
                               self.target.dictionary, self._state.scratch("turn"))
        label = f"{self.target.name}: {engine}:"
        cpu_before = process.cpu_seconds()
        try:
            turn.run(max(seconds, 1), self._stop_early, lambda: print(label, turn.progress()))
        finally:
            executions, cpu_seconds = turn.executions(), process.cpu_seconds() - cpu_before
            self.figures.count(engine, executions, cpu_seconds)
            self.figures.save(self._figures_path)
            self._examine(turn, engine)
        self._tidy(engine)
        print(f"{label} {executions:,} executions at {figures.speed(executions, cpu_seconds)},"
              f" {self.figures.edges:,} edges,"
              f" last new path {figures.age(self.figures.last_new_path)}")

    def _examine(self, turn: Turn, finder: str) -> bool:
        """True if the corpus held a suspect, which it no longer does."""
        removed = False
        for suspect in turn.suspects():
            self.findings.consider(suspect, finder)
            removed |= self.corpus.remove(suspect.data)
        return removed

    def _tidy(self, finder: str) -> None:
        """Leaves a pruned corpus in which every input passes, unless a fault allows none."""
        self._sound = False
        while self.corpus.files() and not self._sound and not self.stopped():
            turn = LibFuzzerTurn(self._judge, self.corpus, self.target.dictionary,
                                 self._state.scratch("turn"))
            turn.screen()
            if not turn.suspects():
                self._prune()
                self._sound = True
            elif not self._examine(turn, finder):
                break  # It fails on the empty input, with which libFuzzer always begins.

    def _prune(self) -> None:
        reach = self.corpus.prune(self._judge, self._state.scratch("prune"))
        times = [path.stat().st_mtime for path in self.corpus.files()]
        if reach.features > self.figures.features:
            self.figures.last_new_path = max([self._began, *times])
        self.figures.inputs = len(times)
        self.figures.edges, self.figures.features = reach.edges, reach.features
        self.figures.save(self._figures_path)


def run(subjects: list[Subject], engines: list[str], seconds: int) -> None:
    share = seconds / (len(subjects) * len(engines))
    rounds = math.ceil(share / LONGEST_TURN_SECONDS)
    print(f"fuzzing for {seconds} s, which is {share:.1f} s for each target and engine")
    for subject in subjects:
        subject.prepare()
        if subject.stopped():
            return
    for _ in range(rounds):
        for engine in engines:
            for subject in subjects:
                subject.take_turn(engine, share / rounds)
                if subject.stopped():
                    return
