"""Tries one slip: compiles the one file, relinks the harnesses that use it, and runs them.

The source tree and its build are only read. Every budget is in processor time."""

import json
import math
import re
import shlex
import signal
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from runner import failure, limits, process, targets
from runner.programs import Programs
from runner.targets import Target

from .slips import Slip

REFUSED, SAME_CODE, SURVIVED = "does not compile", "same object code", "SURVIVED"


def targets_of(file: Path) -> list[Target]:
    """A solver's, all the solvers' for what they share, or the simulation for the core.
    Those come first that find the most for their time."""
    names = sorted(targets.bundled_names(), key=lambda name: not name.endswith("-answers"))
    folder = "daemon" if file.parent.name == "core" else file.parent.name
    own = [name for name in names if name.split("-")[0] == folder]
    readers = [name for name in names if f"{name}-answers" in names]
    shared = [*readers, *(f"{name}-answers" for name in readers if folder == "scanner")]
    fast = ["fast-paths"] if folder == "vector" or file.with_name("fast.c").exists() else []
    return targets.choose([*(own or shared), *fast], [])


def _commands(tree: Path) -> dict[Path, list[list[str]]]:
    """How each file is compiled, less its name. One that is written for vectors is compiled again
    for each further width, through a file that only includes it."""
    commands = defaultdict(list)
    for entry in json.loads((tree / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        made = file.read_text() if file.is_relative_to(tree) and file.exists() else ""
        if match := re.fullmatch(r'#include "(.*)"\n', made):
            file = Path(match[1])
        commands[file].append([word for word in shlex.split(entry["command"])
                               if word != entry["file"]])
    return commands


@dataclass(frozen=True)
class Harness:
    target: Target
    program: Path
    link: list[str]
    inputs: list[Path]  # Folders: the seeds, and a campaign's corpus.
    replay_seconds: float  # What those take without a slip.


def _run(program: Path, flags: process.Command, seconds: float, scratch: Path,
         paced: bool) -> process.Outcome:
    environment = limits.hurried_environment("detect_leaks=1")
    if not paced:
        del environment["SPOOLD_FUZZ_HURRY"]
    return process.run(["prlimit", f"--cpu={math.ceil(seconds)}", program, *limits.LIBFUZZER_FLAGS,
                        "-close_fd_mask=1", "-print_funcs=0", *flags], scratch / "log", environment)


def _replay(program: Path, inputs: list[Path], seconds: float, scratch: Path) -> process.Outcome:
    return _run(program, ["-runs=0", *inputs], seconds, scratch, paced=False)


class Laboratory:
    def __init__(self, trees: Path, state: Path, files: list[Path], scratch: Path) -> None:
        self._tree = trees / "libfuzzer"
        chosen = list(dict.fromkeys(target for file in files for target in targets_of(file)))
        programs = Programs(trees, scratch)
        programs.make("libfuzzer", chosen)
        self._compile = _commands(self._tree)
        self._harnesses = {target: self._harness(target, programs.path("libfuzzer", target), state,
                                                 scratch) for target in chosen}

    def _harness(self, target: Target, program: Path, state: Path, scratch: Path) -> Harness:
        commands = process.must_run(["ninja", "-C", self._tree, "-t", "commands", "-s",
                                     program.relative_to(self._tree)], scratch / "log")
        link = shlex.split(commands.split("&&")[1])
        inputs = [folder for folder in (*target.seed_folders, state / "corpus" / target.name)
                  if folder.is_dir()]
        outcome = _replay(program, inputs, 600, scratch)
        if outcome.status != 0:
            raise process.failure(f"without any slip, {target.name}", outcome.output)
        return Harness(target, program, link, inputs, outcome.cpu_seconds)

    def _make(self, command: list[str], output: Path) -> process.Outcome:
        """Runs one of the build's commands, with another output."""
        at = command.index("-o") + 1
        return process.run(["env", "-C", self._tree, *command[:at], output, *command[at + 1:]],
                           output.with_name("log"))

    def _objects(self, file: Path, text: str, instrumented: bool,
                 scratch: Path) -> list[bytes] | None:
        (source := scratch / file.name).write_text(text)
        objects = []
        for number, command in enumerate(self._compile[file]):
            unit = scratch / f"unit{number}.o"
            words = [word for word in command if instrumented or "sanitize" not in word.lower()]
            words += [str(source), "-g0", "-Werror", "-iquote", str(file.parent)]
            if self._make(words, unit).status != 0:
                return None
            objects.append(unit.read_bytes())
        return objects

    def _relink(self, harness: Harness, scratch: Path) -> Path:
        """Coming first, the new objects keep the old ones in their archive."""
        program = scratch / harness.target.name
        compiler, *rest = harness.link
        units = map(str, sorted(scratch.glob("unit*.o")))
        outcome = self._make([compiler, *units, *rest, "-Wl,-S"], program)
        if outcome.status != 0:
            raise process.failure("linking", outcome.output)
        return program

    def try_slip(self, slip: Slip, text: str, seconds: float, seed: int, scratch: Path) -> str:
        """What found it, and how; or REFUSED, SAME_CODE or SURVIVED."""
        plain = self._objects(slip.file, slip.apply(text), False, scratch)
        if plain is None:
            return REFUSED
        if plain == self._objects(slip.file, text, False, scratch):
            return SAME_CODE
        if self._objects(slip.file, slip.apply(text), True, scratch) is None:
            return REFUSED

        harnesses = [self._harnesses[target] for target in targets_of(slip.file)]
        programs = []
        for harness in harnesses:
            programs.append(self._relink(harness, scratch))
            outcome = _replay(programs[-1], harness.inputs,
                              2 * harness.replay_seconds + limits.HANG_SECONDS, scratch)
            if outcome.status != 0:
                hung = outcome.status == -signal.SIGKILL
                kind = failure.HANG if hung else failure.read(outcome.output).kind
                return f"{harness.target.name}: replay: {kind}"
        for harness, program in zip(harnesses, programs):
            if found := self._fuzz(harness, program, seconds, seed, scratch):
                return f"{harness.target.name}: fuzzing: {found}"
        return SURVIVED

    @staticmethod
    def _fuzz(harness: Harness, program: Path, seconds: float, seed: int,
              scratch: Path) -> str | None:
        additions, artifact = scratch / f"{program.name}.corpus", scratch / "artifact"
        additions.mkdir()
        flags = [f"-seed={seed}", "-max_len=4096", "-len_control=20",
                 "-entropic_scale_per_exec_time=1", f"-exact_artifact_path={artifact}"]
        if harness.target.dictionary.exists():
            flags.append(f"-dict={harness.target.dictionary}")
        outcome = _run(program, [*flags, additions, *harness.inputs], seconds, scratch, paced=True)
        if not artifact.exists():
            return None
        if _run(harness.program, [artifact], limits.HANG_SECONDS, scratch, paced=True).status != 0:
            (kept := harness.program.with_suffix(".failing")).write_bytes(artifact.read_bytes())
            print(f"FINDING: {kept} fails without any slip too, so it does not count", flush=True)
            artifact.unlink()  # Or the next target would seem to have found it.
            return None
        return failure.read(outcome.output).kind
