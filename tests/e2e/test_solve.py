"""The command lines of `spoolctl solve` and `spoolctl solvers`."""
import os
import subprocess

import pytest
from harness import BLOCKS_JOB, BLOCKS_RESULT, PATIENCE, SPOOLCTL, plugin_folder, spoolctl
from plugins import failure, solve

PUPPET = {"solver": "puppet", "folder": plugin_folder("puppet")}
ECHO = [SPOOLCTL, "solve", "--solver", "puppet", "--plugins", plugin_folder("puppet")]


@pytest.mark.parametrize("size", [0, 1, 65536, 65537, 5_000_000])
def test_every_kind_of_input_arrives_whole(tmp_path, size):
    data = (bytes(range(251)) * (size // 251 + 1))[:size]
    path = tmp_path / "job"
    path.write_bytes(data)
    for operands, piped in [([], data), (["-"], data), (["/dev/stdin"], data), ([path], b"")]:
        result = solve(piped, *operands, **PUPPET)
        assert (result.returncode, result.stdout, result.stderr) == (0, data, b"")
    for offset in (0, 1):
        with path.open("rb", buffering=0) as file:
            file.seek(offset)
            assert subprocess.check_output(ECHO, stdin=file, timeout=PATIENCE) == data[offset:]


def test_flags_may_follow_the_file_and_the_content_picks_the_solver(tmp_path):
    (tmp_path / "-job").write_bytes(BLOCKS_JOB)
    assert spoolctl("solve", "--", "-job", cwd=tmp_path).stdout == BLOCKS_RESULT
    assert spoolctl("solve", tmp_path / "-job", "-o", "format=hdu").stdout.startswith(b" 0:  0 2")


def test_the_last_value_of_an_option_wins():
    assert solve("x", "-o", "prefix=a", "-o", "prefix=b=c ", **PUPPET).stdout == b"b=c x"


def test_an_error_reads_like_a_compilers(tmp_path):
    (tmp_path / "tower.txt").write_text("9\nmove 1 onto 2\nmove 2 unto 5\nquit\n")
    assert failure(spoolctl("solve", "tower.txt", cwd=tmp_path)) == (
        "tower.txt:3:8: error: expected 'onto' or 'over', found 'unto'\n"
        "    move 2 unto 5\n"
        "           ^\n")


@pytest.mark.parametrize("space", [b" ", b"\xa0", b"\xc2\xa0"])
def test_a_no_break_space_is_one_column_in_any_encoding(space):
    def strategy(text, *flags):
        return spoolctl("solve", "--solver", "strategy", *flags, stdin=text.replace(b" ", space))
    assert failure(strategy(b"TRADE. ?")).startswith("<stdin>:1:8: error: ")
    dead_branch = b"IF MY LAST1 = NULL AND MY LAST2 = TRADE THEN CHEAT ELSE TRADE.#"
    assert b'"column": 41' in strategy(dead_branch, "-o", "format=json").stdout


@pytest.mark.parametrize("size", [100, 100_000])
def test_input_and_output_may_reach_their_limits_and_no_more(tmp_path, size):
    path = tmp_path / "job"
    path.write_bytes(b"x" * size)
    for operands in ([], [path]):
        for limit, words in [("max_input", "input too large"), ("max_output", "output too large")]:
            def attempt(value):
                return solve(b"x" * size, "-o", f"{limit}={value}", *operands, **PUPPET)
            assert attempt(size).stdout == b"x" * size
            assert words in failure(attempt(size - 1))


def test_an_endless_input_is_refused():
    assert "input too large" in failure(spoolctl("solve", "-o", "max_input=1M", "/dev/zero"))


@pytest.mark.parametrize("arguments, words", [
    (["solve", "--solver", "nobody"], "no solver is named 'nobody'; the solvers are: blocks, "),
    (["solve", "--solver", "../plugins/blocks"], "no solver is named"),
    (["solve", "--plugins", "missing"], "cannot read the plugin folder missing"),
    (["solve", "-o", "format"], "expected -o KEY=VALUE"),
    (["solve", "-o", "colour=red"], "blocks has no option 'colour'; it has format"),
    (["solve", "-o", "format=xml"], "format: expected one of "),
    (["solve", "-o", "timeout=soon"], "timeout: "),
    (["solve", "missing"], "cannot read missing: No such file"),
    (["solve", "."], "cannot read .: Is a directory"),
    (["solve", "a", "b"], "--help"),
    (["solve", "--fast"], "--fast"),
    (["solvers", "nobody"], "no solver is named 'nobody'"),
])
def test_wrong_usage(tmp_path, arguments, words):
    assert words in failure(spoolctl(*arguments, stdin=BLOCKS_JOB, cwd=tmp_path), 2)


@pytest.mark.parametrize("descriptor, words", [(0, "cannot read standard input"),
                                               (1, "cannot write the result")])
def test_a_closed_standard_descriptor_is_trouble(descriptor, words):
    result = spoolctl("solve", stdin=BLOCKS_JOB, preexec_fn=lambda: os.close(descriptor))
    assert words in failure(result, 2)


@pytest.mark.parametrize("command", ["solve", "solvers"])
def test_a_full_disk_is_trouble(command):
    result = spoolctl(command, stdin=BLOCKS_JOB,
                      preexec_fn=lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1))
    assert "No space left on device" in failure(result, 2)


def test_solvers_lists_and_describes():
    listing = spoolctl("solvers", "--plugins", plugin_folder("puppet")).stdout.decode()
    assert [line.split()[0] for line in listing.splitlines()] == [
        "blocks", "domineering", "game", "puppet", "strategy"]
    assert "  rounds = 10  (" in spoolctl("solvers", "strategy").stdout.decode()
