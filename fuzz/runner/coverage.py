"""Measures which lines and branches the seeds and the corpus reach, as a table and as HTML."""

import json
import os
from collections import Counter, defaultdict
from pathlib import Path

from . import figures, process
from .campaign import Subject
from .programs import Programs
from .state import State
from .targets import HOME


def _profile(subjects: list[Subject], programs: Programs, scratch: Path) -> Path:
    for number, subject in enumerate(subjects):
        seeds = [folder for folder in subject.target.seed_folders if folder.is_dir()]
        # A seed that fails is among the findings already, so the corpus must do without them.
        folders = [subject.corpus.folder, *([] if subject.findings.folders() else seeds)]
        process.run([programs.path("coverage", subject.target), "-runs=0", "-close_fd_mask=3",
                     f"-max_len={subject.corpus.longest()}", *folders],
                    scratch / "log", {"LLVM_PROFILE_FILE": f"{number}.profraw"})
    profile = scratch / "profile"
    process.must_run(["llvm-profdata", "merge", "-o", profile, *scratch.glob("*.profraw")],
                     scratch / "log")
    return profile


def _share(counts: Counter[str], what: str) -> str:
    covered, count = counts[f"{what} covered"], counts[f"{what} count"]
    return f"{covered}/{count} {covered / count:6.1%}" if count else "-"


def _table(summary: str) -> str:
    folders: defaultdict[Path, Counter[str]] = defaultdict(Counter)
    for file in json.loads(summary)["data"][0]["files"]:
        folders[Path(file["filename"]).parent].update(
            {f"{what} {key}": file["summary"][what][key]
             for what in ("lines", "branches") for key in ("covered", "count")})
    return figures.align([["folder", "lines", "branches"], *(
        [os.path.relpath(folder), _share(counts, "lines"), _share(counts, "branches")]
        for folder, counts in sorted(folders.items()))])


def report(subjects: list[Subject], programs: Programs, state: State) -> str:
    scratch, html = state.scratch("coverage"), state.folder / "coverage"
    objects = [f"-object={programs.path('coverage', subject.target)}" for subject in subjects]
    plugins = [subject.target.plugin for subject in subjects if subject.target.plugin]
    sources = [source for plugin in plugins for source in plugin.sources]
    ours = [HOME.parent / "plugins", HOME.parent / "daemon"] if len(plugins) < len(subjects) else []
    inputs: process.Command = [f"-instr-profile={_profile(subjects, programs, scratch)}",
                               programs.path("coverage", subjects[0].target), *objects[1:],
                               *ours, *sources]
    process.must_run(["llvm-cov", "show", "-format=html", "-show-branches=count",
                      f"-output-dir={html}", *inputs], scratch / "log")
    output = process.must_run(["llvm-cov", "export", "-summary-only", *inputs], scratch / "log")
    summary = next(line for line in output.splitlines() if line.startswith("{"))
    return f"{_table(summary)}\nHTML report: {html / 'index.html'}"
