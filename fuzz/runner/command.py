"""The command line, and the exit status: 0 clean, 1 a finding, 2 cannot run."""

import argparse
import io
import signal
import sys
import tempfile
import traceback
from pathlib import Path

from . import CannotRun, campaign, coverage, figures, process, state, targets
from .engines import ENGINES
from .programs import INSTALLED, Programs, require
from .triage import Triage

TREES = targets.HOME.parent / "build-fuzz"


def _absolute(text: str) -> Path:
    return Path(text).absolute()


def _seconds(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number of seconds, found {text!r}")
    return int(text)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Fuzzes spoold's readers, or a plugin of your own.",
        epilog="Exit status: 0 clean, 1 a finding, 2 cannot run.")
    add = parser.add_argument
    add("targets", nargs="*", metavar="TARGET",
        help=f"default: all, or none beside --plugin ({', '.join(targets.bundled_names())})")
    add("--engine", choices=[*ENGINES, "both"], default="both", help="default: both")
    add("--seconds", type=_seconds, default=600, metavar="N",
        help="time to share among the targets and engines; 0 only replays (default: 600)")
    add("--state", type=_absolute, metavar="DIR",
        default=Path("spoold-fuzz").absolute() if INSTALLED else TREES / "state",
        help="keeps the corpus, the findings and the figures (default: %(default)s)")
    add("--plugin", type=Path, action="append", default=[], metavar="FILE.c",
        help="fuzz this plugin; FILE.dict and FILE.seeds/ beside it are used too")
    add("--coverage", action="store_true",
        help="report lines and branches, with HTML in DIR/coverage/")
    add("--stop-early", action="store_true", help="end at the first finding")
    add("--replay", type=Path, metavar="FILE", help="run one input through one target, and end")
    add("--build", type=_absolute, default=TREES, metavar="DIR",
        help="where a source tree is built (default: build-fuzz in it)")
    add("--install", type=_absolute, metavar="PREFIX",
        help="from a source tree, build everything and install it as spoold-fuzz; heeds DESTDIR")
    return parser.parse_intermixed_args()


def _install(flags: argparse.Namespace) -> int:
    require("afl-clang-fast", "afl++")
    for build in ENGINES:
        print(f"building for {build}")
        Programs(flags.build, flags.state).install(build, flags.install)
    return 0


def _replay(flags: argparse.Namespace, chosen: list[targets.Target]) -> int:
    if len(chosen) != 1:
        raise CannotRun("--replay needs exactly one target or plugin")
    data = flags.replay.read_bytes()
    with tempfile.TemporaryDirectory(prefix="spoold-fuzz-") as scratch:
        programs = Programs(flags.build, Path(scratch))
        programs.make("libfuzzer", chosen)
        found = Triage(programs.path("libfuzzer", chosen[0]), Path(scratch)).confirm(data)
    print(found.report if found else "the input passes")
    return 1 if found else 0


def _campaign(flags: argparse.Namespace, chosen: list[targets.Target], held: state.State) -> int:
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
    try:
        campaign.run(subjects, engines, flags.seconds)
    except KeyboardInterrupt:
        print("stopped; the next campaign resumes from here")

    print("\n" + figures.table({each.target.name: each.figures for each in subjects}, engines))
    if flags.coverage:
        print("\n" + coverage.report(subjects, programs, held))
    found = [folder for subject in subjects for folder in subject.findings.open]
    print(f"\nfindings: {len(found)}", *found, sep="\n    ")
    return 1 if found else 0


def _dispatch(flags: argparse.Namespace) -> int:
    if flags.install:
        return _install(flags)
    chosen = targets.choose(flags.targets, flags.plugin)
    require("llvm-symbolizer", "llvm")
    if flags.replay:
        return _replay(flags, chosen)
    with state.hold(flags.state) as held:
        return _campaign(flags, chosen, held)


def main() -> int:
    flags = _parse()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    for number in (signal.SIGINT, signal.SIGTERM):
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
