"""The manual says what the programs do.

The ```console blocks of each solver's page, and of the teacher's, are run in one empty folder.
`$ cat NAME` and the lines after it make that file; after any other command come its exact output
and errors.
"""
import os
import re
import subprocess

import pytest
from harness import BUILD, SOURCE, SPOOLCTL, run

PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md")])
SOLVERS = sorted(job.stem for job in SOURCE.glob("examples/jobs/*.txt"))


def steps(page):
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M)


@pytest.mark.parametrize("page", [*SOLVERS, "teaching"])
def test_worked_examples(tmp_path, page):
    environment = {**os.environ, "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"}
    commands = 0
    for command, text in steps(SOURCE / "docs" / f"{page}.md"):
        made = re.fullmatch(r"cat (\S+)", command)
        if made:
            (tmp_path / made[1]).write_text(text)
            continue
        result = subprocess.run(["bash", "-c", command], cwd=tmp_path, env=environment, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert result.stdout == text, command
        commands += 1
    assert commands > 0


@pytest.mark.parametrize("solver", SOLVERS)
def test_each_example_job_is_recognised_as_its_solvers(solver):
    job = SOURCE / "examples/jobs" / f"{solver}.txt"
    routed, named = run(SPOOLCTL, "solve", job), run(SPOOLCTL, "solve", "--solver", solver, job)
    assert (routed.returncode, routed.stdout) == (0, named.stdout) and named.stdout


def test_links_lead_somewhere():
    broken = [(page.name, target) for page in PAGES
              for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
              if not (page.parent / target).exists()]
    assert broken == []
