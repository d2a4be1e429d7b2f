"""The campaign itself: targets and engines take turns until the time is spent.

Turns run side by side, also several of one target. So all that they share is on disk, and a
target's part of the state changes only under its lock."""

import contextlib
import fcntl
import itertools
import math
import time
from collections.abc import Iterator
from functools import partial

from . import figures, limits, parallel, process
from .corpus import Corpus
from .engines import ENGINES, LibFuzzerTurn, Turn
from .figures import Figures
from .findings import Findings
from .programs import Programs
from .spool import Spool
from .state import State
from .targets import Target
from .triage import Case, Triage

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
        self._judge = programs.path("libfuzzer", target)
        self._figures_path = state.folder / "figures" / f"{target.name}.json"
        self._seeds = [path.read_bytes() for path in target.seeds()]
        marks = state.scratch(f"marks-{target.name}")
        self._lock = marks / "lock"
        self._reviewed = marks / "reviewed"  # Its findings are no longer just earlier campaigns'.
        self._sound = marks / "sound"  # There is a corpus, and it passes.
        self._triage = Triage(self._judge, state.scratch(f"triage-{target.name}"))
        self.corpus = Corpus(state.folder / "corpus" / target.name)
        self.findings = Findings(target, state.folder, self._triage, command)

    def figures(self) -> Figures:
        return Figures.load(self._figures_path)

    def stopped(self) -> bool:
        return self._stop_early and self._reviewed.exists() and bool(self.findings.folders())

    def solver(self) -> str | None:
        """The solver whose files this target takes, if any."""
        job = self._triage.describe(Case(b""))
        takes_files = job and (self.target.plugin or job.solver == self.target.name)
        return job.solver if job and takes_files else None

    def prepare(self, spool: Spool | None) -> None:
        self.corpus.adopt_strangers()
        for case in self.findings.review():
            self.corpus.add_data(self._triage.encode(case))
        self._reviewed.touch()
        for path in self.target.seeds():
            self.corpus.add(path)
        if self.target.plugin:
            self._add_variants()
        if spool:
            self._take_from(spool)
        with self._changing_figures() as totals:
            self._tidy("replaying the corpus", totals)
            totals.note_coverage()

    def _add_variants(self) -> None:
        # What looks like words for the options may be part of the file, as is a PDF's %%EOF.
        for path in self.corpus.files():
            if b"%%" in (data := path.read_bytes()):
                self.corpus.add_data(self._triage.encode(Case(data, ())))
        # AFL++ is slow to lengthen anything, so each seed's longest line is doubled for it.
        for seed in self._seeds:
            line = max(seed.split(b"\n"), key=len)
            half = len(line) // 2
            if len(seed) + len(line) <= max(limits.INPUT_BYTES):
                longer = line[:half] + line[half:half + 1] * len(line) + line[half:]
                self.corpus.add_data(seed.replace(line, longer, 1))

    def _take_from(self, spool: Spool) -> None:
        failed = solved = 0
        solver = self.solver()
        for queue in spool.queues_of(solver) if solver else []:
            for path, case in spool.failed(queue):
                failed += 1
                self._triage.encode(case)  # Which refuses options that the solver does not take.
                passes = self.findings.check(case, f"running {str(path)!r}")
                if passes and len(case.data) <= max(limits.INPUT_BYTES):
                    self.corpus.add_data(self._triage.encode(case))
                if self.stopped():
                    return
            for _, case in spool.solved(queue):
                solved += 1
                self.corpus.add_data(self._triage.encode(case))
        if solver:
            print(f"{self.target.name}: from the spool: {failed:,} failed inputs were run,"
                  f" and {solved:,} solved ones are seeds")

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        with self._lock.open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    @contextlib.contextmanager
    def _changing_figures(self) -> Iterator[Figures]:
        totals = self.figures()
        try:
            yield totals
        finally:
            totals.save(self._figures_path)

    def take_turn(self, engine: str, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        # A failure ends libFuzzer, but others may lie behind it.
        while self._fuzz(engine, deadline) and deadline - time.monotonic() >= 1:
            pass

    def _fuzz(self, engine: str, deadline: float) -> bool:
        """False if there is no point in it."""
        least, most = limits.INPUT_BYTES
        longest = min(max([least, *(2 * len(seed) for seed in self._seeds)]), most)
        label = f"{self.target.name}: {engine}:"
        with self._state.temporary() as scratch:
            with self._locked():
                if not self._sound.exists() or self.stopped():
                    return False
                own = self.corpus.copy(scratch / "corpus")
            turn = ENGINES[engine](self._programs.path(engine, self.target), own, self.target,
                                   scratch, longest)
            cpu_before = process.cpu_seconds()
            try:
                turn.run(max(deadline - time.monotonic(), 1), self._stop_early,
                         lambda: print(label, turn.progress()))
            finally:
                executions, cpu_seconds = turn.executions(), process.cpu_seconds() - cpu_before
                with self._locked(), self._changing_figures() as totals:
                    totals.count(engine, executions, cpu_seconds, turn.growth())
                    for path in turn.additions():
                        self.corpus.add(path)
                    self._examine(turn, engine)
        with self._locked(), self._changing_figures() as totals:
            self._tidy(engine, totals)
            totals.note_coverage()
        print(f"{label} {executions:,} executions at {figures.speed(executions, cpu_seconds)},"
              f" {totals.edges:,} edges, last new path {figures.age(totals.last_new_path)}")
        return True

    def _examine(self, turn: Turn, finder: str) -> bool:
        """True if the corpus held a suspect, which it no longer does."""
        removed = False
        for suspect in turn.suspects():
            self.findings.consider(suspect, finder)
            removed |= self.corpus.remove(suspect.data)
        return removed

    def _tidy(self, finder: str, totals: Figures) -> None:
        """Leaves a pruned corpus in which every input passes, unless a fault allows none."""
        self._sound.unlink(missing_ok=True)
        while self.corpus.files() and not self.stopped():
            with self._state.temporary() as scratch:
                turn = LibFuzzerTurn(self._judge, self.corpus, self.target, scratch,
                                     self.corpus.longest())
                turn.screen()
                if not turn.suspects():
                    self._prune(totals)
                    self._sound.touch()
                    return
                if not self._examine(turn, finder):
                    return  # It fails on the empty input, with which libFuzzer always begins.

    def _prune(self, totals: Figures) -> None:
        with self._state.temporary() as scratch:
            reach = self.corpus.prune(self._judge, scratch, spared=self._seeds)
        times = [path.stat().st_mtime for path in self.corpus.files()]
        if reach.features > totals.features:
            totals.last_new_path = max([self._began, *times])
        totals.inputs = len(times)
        totals.edges, totals.features = reach.edges, reach.features


def run(subjects: list[Subject], engines: list[str], seconds: int, jobs: int,
        spool: Spool | None) -> None:
    def enough() -> bool:
        return any(subject.stopped() for subject in subjects)

    pairs = list(itertools.product(engines, subjects))
    share = seconds * jobs / len(pairs)
    print(f"fuzzing for {seconds} s on {jobs} of the processors,"
          f" which is {share:.1f} s for each target and engine")
    parallel.run([partial(subject.prepare, spool) for subject in subjects], jobs, enough)
    # Every processor gets the same number of turns, so that none waits for the others at the end.
    each = math.ceil(math.ceil(share / LONGEST_TURN_SECONDS) * len(pairs) / jobs)
    turns = itertools.islice(itertools.cycle(pairs), each * jobs)
    parallel.run([partial(subject.take_turn, engine, seconds / each) for engine, subject in turns],
                 jobs, enough)
