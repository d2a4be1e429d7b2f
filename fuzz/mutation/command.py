"""The command line, the drawing of the sample, and the share of it that was found."""

import argparse
import os
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from runner import CannotRun, figures, parallel, process
from runner.command import TREES
from runner.programs import require
from runner.targets import HOME

from .slips import KINDS, Slip, slips_of
from .trial import REFUSED, SAME_CODE, SURVIVED, Laboratory

SOURCE = HOME.parent
PATTERNS = ["plugins/*/*.c", "daemon/core/*.c"]
GENERATORS = {"generate.c", "chooser.c"}  # They write inputs, and any valid one will do.


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Plants random slips in the solvers and the daemon's core, one at a time, and"
        " reports the share that a short campaign finds.")
    add = parser.add_argument
    add("prefixes", nargs="*", default=[""], metavar="PREFIX", help="of the files: plugins/game/")
    add("--count", type=int, default=200, metavar="N",
        help="slips that compile and change the object code (default: 200)")
    add("--seed", type=int, default=random.randrange(1, 10**6), metavar="N",
        help="draws the same sample from the same code (default: a new one)")
    add("--seconds", type=int, default=2, metavar="N",
        help="processor time for each target to fuzz a slip that the corpus misses (default: 2)")
    add("--jobs", type=int, default=1, metavar="N", help="processors to use (default: 1)")
    add("--state", type=Path, default=TREES / "state", metavar="DIR",
        help="a campaign's, whose corpus is replayed after the seeds (default: build-fuzz/state)")
    return parser.parse_args()


def _draw(texts: dict[Path, str], seed: int) -> list[Slip]:
    """Every possible slip, in a random order."""
    slips = [slip for file, text in texts.items() for slip in slips_of(file, text)]
    random.Random(seed).shuffle(slips)
    return slips


def _summary(rows: list[list[str]]) -> str:
    """Each row has a slip's outcome, kind, place and line."""
    planted = [row for row in rows if row[0] not in (REFUSED, SAME_CODE)]
    tried, found = Counter[str](), Counter[str]()
    for outcome, kind, place, _ in planted:
        for group in (os.path.dirname(place), kind, "all"):
            tried[group] += 1
            found[group] += outcome != SURVIVED
    groups = [*sorted(set(tried) - {*KINDS, "all"}), *KINDS, "all"]
    table = figures.align([["slips", "planted", "found", "share"], *(
        [group, str(tried[group]), str(found[group]), f"{found[group] / tried[group]:.1%}"]
        for group in groups if tried[group])])
    outcomes = Counter(row[0] for row in rows)
    survivors = sorted(f"  {row[2]}: {row[3]}" for row in planted if row[0] == SURVIVED)
    return "\n".join(["", "Survivors:", *survivors, "", table,
                      f"Not counted: {outcomes[REFUSED]} that the compiler refuses or warns of, and"
                      f" {outcomes[SAME_CODE]} with the same object code."])


def _mutate(flags: argparse.Namespace, scratch: Path) -> None:
    require("ninja", "ninja-build")
    texts = {file: file.read_text() for pattern in PATTERNS for file in sorted(SOURCE.glob(pattern))
             if file.name not in GENERATORS
             and str(file.relative_to(SOURCE)).startswith(tuple(flags.prefixes))}
    if not texts:
        raise CannotRun(f"no file of {' or '.join(PATTERNS)} has such a prefix")
    slips = _draw(texts, flags.seed)
    print(f"seed {flags.seed}: {flags.count} of {len(slips):,} possible slips", flush=True)
    laboratory = Laboratory(TREES, flags.state.absolute(), list(texts), scratch)
    log = scratch / "outcomes"
    log.touch()

    def rows() -> list[list[str]]:
        return [line.split("\t") for line in log.read_text().splitlines()]

    def try_one(slip: Slip) -> None:
        with tempfile.TemporaryDirectory(dir=scratch) as own:
            outcome = laboratory.try_slip(slip, texts[slip.file], flags.seconds, flags.seed,
                                          Path(own))
        number, line = slip.show(texts[slip.file])
        place = f"{slip.file.relative_to(SOURCE)}:{number}"
        with log.open("a") as file:
            file.write(f"{outcome}\t{slip.kind}\t{place}\t{line}\n")
        if outcome not in (REFUSED, SAME_CODE):
            print(f"{place}: {line}\n    {outcome}", flush=True)

    def tasks() -> Iterator[parallel.Task]:
        """Those under way are finished, or the slow survivors would be counted too seldom."""
        for slip in slips:
            if sum(row[0] not in (REFUSED, SAME_CODE) for row in rows()) >= flags.count:
                return
            yield partial(try_one, slip)

    parallel.run(tasks(), flags.jobs)
    print(_summary(rows()))
    print(f"{process.cpu_seconds():.0f} s of processor time, with seed {flags.seed}")


def main() -> int:
    flags = _parse()
    process.take_charge()
    try:
        with tempfile.TemporaryDirectory(prefix="spoold-mutate-") as scratch:
            _mutate(flags, Path(scratch))
    except (CannotRun, OSError) as error:
        print(f"mutate: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 2
    return 0
