"""spoolctl generate writes valid inputs, and a few of them catch the usual mistakes."""
import csv
import io

import pytest
from harness import SPOOLCTL, plugin_folder, run
from students import MISTAKES

SOLVERS = ["blocks", "domineering", "game", "strategy"]


def generate(*arguments):
    result = run(SPOOLCTL, "generate", *map(str, arguments))
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_seed_gives_one_file_which_its_solver_takes(solver):
    files = [generate(solver, "--seed", seed) for seed in (0, 1, 2, 2**63 - 1)]
    assert len(set(files)) == len(files)
    assert generate(solver, "--seed", 2) == files[2] and generate(solver) == files[1]
    for file in files:
        routed = run(SPOOLCTL, "solve", stdin=file)
        assert (routed.returncode, routed.stderr) == (0, b"")
        assert routed.stdout == run(SPOOLCTL, "solve", "--solver", solver, stdin=file).stdout


@pytest.mark.parametrize("solver, mark, extra", [
    ("blocks", b"\n", 2), ("domineering", b"\n", 1), ("game", b"\n", 1), ("strategy", b".", 0)])
def test_the_size_counts_commands_cases_or_programs(solver, mark, extra):
    for size in (1, 3000):
        assert generate(solver, "--size", size).count(mark) == size + extra


@pytest.mark.parametrize("arguments, status, part", [
    ([], 2, "a solver is missing"),
    (["blokcs"], 2, "blokcs"),
    (["blocks", "--seed", "x"], 2, "--seed: "),
    (["blocks", "--size", "-1"], 2, "--size: "),
    (["puppet", "--plugins", plugin_folder("puppet")], 2, "'puppet' cannot generate"),
    (["strategy", "--size", "100001"], 1, "at most 100000 programs"),
    (["game", "--size", str(10**18), "-o", "max_output=1M"], 1, "max_output"),
])
def test_refusals(arguments, status, part):
    result = run(SPOOLCTL, "generate", *arguments)
    assert (result.returncode, result.stdout) == (status, b"")
    assert part in result.stderr.decode()


@pytest.mark.parametrize("solve", MISTAKES)
def test_twenty_files_catch_each_typical_mistake(tmp_path, solve):
    caught = dict.fromkeys(["none", *MISTAKES[solve]], 0)
    for seed in range(1, 21):
        test = generate(solve.__name__, "--seed", seed)
        for mistake in caught:
            (tmp_path / mistake).write_text(solve(test.decode(), mistake))
        grades = run(SPOOLCTL, "check", "-o", "strict=yes", "--csv", "-", *caught, stdin=test,
                     cwd=tmp_path)
        assert grades.stderr == b""
        for row in csv.DictReader(io.StringIO(grades.stdout.decode())):
            caught[row["answer"]] += row["verdict"] != "right"
    print(caught)
    assert caught.pop("none") == 0
    assert min(caught.values()) >= 5, "a good generator does not need luck"
