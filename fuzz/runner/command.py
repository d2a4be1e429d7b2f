"""The command line, and the exit status: 0 clean, 1 a finding, 2 cannot run."""

import argparse
import io
import os
import shlex
import signal
import sys
import tempfile
import traceback
from pathlib import Path

from . import CannotRun, campaign, coverage, figures, findings, process, report, state, targets
from .engines import ENGINES
from .programs import INSTALLED, Programs, require
from .spool import Spool
from .triage import Case, Triage

TREES = targets.HOME.parent / "build-fuzz"


def _absolute(text: str) -> Path:
    return Path(text).absolute()


def _seconds(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number of seconds, found {text!r}")
    return int(text)


def _jobs(text: str) -> int:
    if text == "all":
        return len(os.sched_getaffinity(0))
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a number from 1, or all, found {text!r}")
    return int(text)


def _joined(words: list[str]) -> list[str]:
    """argparse would take the value in `--libs -lz` for a flag."""
    rest = iter(words)
    return [f"{word}={next(rest, '')}" if word in ("--cflags", "--libs") else word for word in rest]


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Fuzzes spoold's readers, or a plugin of your own.",
        epilog="Exit status: 0 clean, 1 a finding, 2 cannot run.")
    add = parser.add_argument
    add("targets", nargs="*", metavar="TARGET",
        help=f"default: all, or none beside --plugin ({', '.join(targets.bundled_names())})")
    add("--engine", choices=[*ENGINES, "both"], default="both", help="default: both")
    add("--seconds", type=_seconds, default=600, metavar="N",
        help="how long to fuzz in all; 0 only replays (default: 600)")
    add("--jobs", type=_jobs, default=1, metavar="N|all", help="processors to use (default: 1)")
    add("--state", type=_absolute, metavar="DIR",
        default=Path("spoold-fuzz").absolute() if INSTALLED else TREES / "state",
        help="keeps the corpus, the findings and report.html (default: %(default)s)")
    add("--plugin", type=Path, action="append", default=[], metavar="FILE.c",
        help="fuzz this plugin; FILE.dict and FILE.seeds/ beside it are used too")
    add("--source", type=Path, action="append", default=[], metavar="FILE.c",
        help="another file of the plugin; may be repeated")
    add("--cflags", type=shlex.split, action="extend", default=[], metavar="FLAGS",
        help="to compile the plugin with")
    add("--libs", type=shlex.split, action="extend", default=[], metavar="FLAGS",
        help="to link the plugin with")
    add("--from-spool", type=_absolute, metavar="DIR",
        help="first run this spool's failed inputs, and take its solved ones as seeds")
    add("--coverage", action="store_true",
        help="report lines and branches, with HTML in DIR/coverage/")
    add("--stop-early", action="store_true", help="end at the first finding")
    add("--replay", type=Path, metavar="FILE", help="run one input through one target, and end")
    add("-o", dest="option", action="append", default=[], metavar="KEY=VALUE",
        help="an option for the plugin that replays; may be repeated")
    add("--build", type=_absolute, default=TREES, metavar="DIR",
        help="where a source tree is built (default: build-fuzz in it)")
    add("--install", type=_absolute, metavar="PREFIX",
        help="from a source tree, build everything and install it as spoold-fuzz; heeds DESTDIR")
    flags = parser.parse_intermixed_args(_joined(sys.argv[1:]))
    if (flags.source or flags.cflags or flags.libs) and len(flags.plugin) != 1:
        parser.error("--source, --cflags and --libs need exactly one --plugin")
    if flags.option and not (flags.replay and flags.plugin):
        parser.error("-o needs --replay and --plugin")
    if flags.replay and flags.from_spool:
        parser.error("--replay and --from-spool do not go together")
    return flags


def _install(flags: argparse.Namespace) -> int:
    require("afl-clang-fast", "afl++")
    for build in ENGINES:
        print(f"building for {build}")
        Programs(flags.build, flags.state).install(build, flags.install)
    return 0


def _replay(flags: argparse.Namespace, chosen: list[targets.Target]) -> int:
    if len(chosen) != 1:
        raise CannotRun("--replay needs exactly one target or plugin")
    case = Case(flags.replay.read_bytes(), tuple(flags.option) if chosen[0].plugin else None)
    if findings.is_input(flags.replay) and not flags.option:
        case = findings.load(flags.replay.parent)
    with tempfile.TemporaryDirectory(prefix="spoold-fuzz-") as scratch:
        programs = Programs(flags.build, Path(scratch))
        programs.make("libfuzzer", chosen)
        triage = Triage(programs.path("libfuzzer", chosen[0]), Path(scratch))
        if case.options:
            triage.describe(case)  # A mistyped option is no finding.
        found = triage.confirm(case)
    print(found.report if found else "the input passes")
    return 1 if found else 0


def _name_omissions(spool: Spool, subjects: list[campaign.Subject]) -> None:
    solvers = {subject.solver() for subject in subjects}
    for queue in spool.queues.values():
        if queue.solver not in solvers and (count := len(spool.names("failed", queue.name))):
            print(f"NOT RUN: {count:,} inputs in failed/{queue.name}, because this campaign has no"
                  f" solver {queue.solver!r}; a plugin's source is named with --plugin")


def _campaign(flags: argparse.Namespace, chosen: list[targets.Target], held: state.State,
              spool: Spool | None) -> int:
    engines = list(ENGINES) if flags.engine == "both" else [flags.engine]
    if "afl" in engines:
        require("afl-fuzz", "afl++")
    programs = Programs(flags.build, held.folder / "programs")
    # The libFuzzer build also prunes the corpus and confirms failures, for both engines.
    for build in dict.fromkeys(["libfuzzer", *engines, *(["coverage"] if flags.coverage else [])]):
        print(f"preparing the programs for {build}")
        programs.make(build, chosen)

    command = [str(_absolute(sys.argv[0]))]
    command += ["--build", str(flags.build)] if flags.build != TREES else []
    subjects = [campaign.Subject(target, programs, held, command, flags.stop_early)
                for target in chosen]
    if spool and not any(subject.solver() for subject in subjects):
        raise CannotRun("--from-spool needs a plugin, or the target of a bundled solver's name")
    try:
        campaign.run(subjects, engines, flags.seconds, flags.jobs, spool)
    except KeyboardInterrupt:
        print("stopped; the next campaign resumes from here")

    print("\n" + figures.table({each.target.name: each.figures() for each in subjects}, engines))
    report.write(subjects, engines, held.folder / "report.html")
    print(f"report: {held.folder / 'report.html'}")
    if spool:
        _name_omissions(spool, subjects)
    if flags.coverage:
        print("\n" + coverage.report(subjects, programs, held))
    found = [folder for subject in subjects for folder in subject.findings.folders()]
    print(f"\nfindings: {len(found)}", *found, sep="\n    ")
    return 1 if found else 0


def _dispatch(flags: argparse.Namespace) -> int:
    if flags.install:
        return _install(flags)
    spool = Spool(flags.from_spool) if flags.from_spool else None
    names = flags.targets
    if spool and not (names or flags.plugin):
        names = sorted({queue.solver for queue in spool.queues.values()}
                       & set(targets.bundled_names()))
    chosen = targets.choose(names, [targets.plugin(source, flags.source, flags.cflags, flags.libs)
                                    for source in flags.plugin])
    require("llvm-symbolizer", "llvm")
    if flags.replay:
        return _replay(flags, chosen)
    with state.hold(flags.state, private=bool(spool)) as held:
        return _campaign(flags, chosen, held, spool)


def main() -> int:
    flags = _parse()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    for number in process.STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    process.take_charge()
    try:
        return _dispatch(flags)
    except (CannotRun, OSError) as error:
        print(f"{Path(sys.argv[0]).name}: error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
    except Exception:  # Python would exit with 1, which means a finding.
        traceback.print_exc()
    return 2
