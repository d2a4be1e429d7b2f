"""spoolctl check grades answers."""
import csv
import io

import pytest
from harness import SPOOLCTL, plugin_folder, run
from programs import section

JOB = b"3\nmove 0 onto 2\nquit\n"
RESULT = "0:\n1: 1\n2: 2 0\n"


def check(folder, answers, *flags, job=JOB):
    (folder / "job").write_bytes(job)
    for name, text in answers.items():
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return run(SPOOLCTL, "check", *flags, "--", "job", *answers, cwd=folder)


@pytest.mark.parametrize("answer, grade", [
    (RESULT, "right"),
    (RESULT[:-1], "right"),
    ("\ufeff" + RESULT.replace("\n", "\r\n"), "right"),
    (RESULT.replace("\n", "\r"), "right"),
    (RESULT.replace("\n", "\r\n").encode("utf-16"), "right"),
    ("0: \n1: 1\n2: 2 0\n", "layout: line 1: expected '0:', got '0: '"),
    ("0:\n1:1\n2:\t2\u00a00\n", "layout: line 2: expected '1: 1', got '1:1'"),
    ("0: 1: 1 2: 2 0", "layout: line 1: expected '0:', got '0: 1: 1 2: 2 0'"),
    (RESULT + "\n", "layout: line 4: expected the end of the file, got ''"),
    ("0:\n1: 1\n2: 20\n", "wrong: line 3: expected '2: 2 0', got '2: 20'"),
    ("0: \n\n1:1\n2: 2\n", "wrong: line 4: expected '2: 2 0', got '2: 2'"),
    ("0:\n1: 1\n", "wrong: line 3: expected '2: 2 0', got the end of the file"),
    (RESULT + "bye", "wrong: line 4: expected the end of the file, got 'bye'"),
    ("", "wrong: line 1: expected '0:', got the end of the file"),
    (b"0:\x1b[2J\xff\0", "wrong: line 1: expected '0:', got '0:\\x1b[2J\\xff\\x00'"),
])
def test_verdicts(tmp_path, answer, grade):
    result = check(tmp_path, {"ann": answer})
    assert (result.stdout.decode(), result.stderr) == (f"ann: {grade}\n", b"")
    assert result.returncode == (grade != "right")


def test_a_long_line_is_shown_where_it_differs(tmp_path):
    job = "500\n" + "".join(f"move {block} over 0\n" for block in range(1, 500)) + "quit\n"
    answer = run(SPOOLCTL, "solve", stdin=job.encode()).stdout.replace(b" 300 ", b" 3OO ")
    line = check(tmp_path, {"ann": answer}, job=job.encode()).stdout.decode()
    assert "299 300 301" in line and "299 3OO 301" in line and len(line) < 300


def test_no_cell_is_a_formula(tmp_path):
    answers = {"=ann": RESULT, "-bo,\n": '@SUM(1,"2")', "+cy": " =1;-2"}
    result = check(tmp_path, answers, "--csv")
    assert result.returncode == 1
    assert list(csv.reader(io.StringIO(result.stdout.decode()))) == [
        ["answer", "verdict", "line", "expected", "got"],
        ["'=ann", "right", "", "", ""],
        ["'-bo,\\n", "wrong", "1", "0:", "'@SUM(1,\"2\")"],
        ["'+cy", "wrong", "1", "0:", " '=1;'-2"]]


def test_any_solver_and_its_options(tmp_path):
    assert check(tmp_path, {"a": " 0: \n 1:  1\n 2:  2 0\n"}, "-o", "format=hdu").returncode == 0
    flags = "--plugins", plugin_folder("puppet"), "--solver", "puppet"
    answer = run(SPOOLCTL, "solve", *flags, stdin=b"echo hello").stdout
    result = check(tmp_path, {"a": answer, "b": b"x" + answer}, *flags, job=b"echo hello")
    assert result.stdout.startswith(b"a: right\nb: wrong: line 1: ")


def test_a_program_as_the_solver(spool, tmp_path):
    spool.configure(section("/usr/bin/sort"), plugins=None)
    result = check(tmp_path, {"a": "1\n2\n", "b": "2\n1\n"}, "--config", spool.config,
                   "--solver", "p", job=b"2\n1\n")
    assert result.stdout == b"a: right\nb: wrong: line 1: expected '1', got '2'\n"


def test_an_answer_that_is_missing_or_endless_stops_no_other(tmp_path):
    check(tmp_path, {"ann": RESULT, "blanks": RESULT + " " * (17 << 20)})
    result = run(SPOOLCTL, "check", "job", "bo", ".", "/dev/zero", "blanks", "-", "ann",
                 cwd=tmp_path, stdin=RESULT.encode())
    assert result.returncode == 1 and b"cannot read bo: No such file" in result.stderr
    assert [line.split(": ")[1] for line in result.stdout.decode().splitlines()] == [
        "unreadable", "unreadable", "wrong", "wrong", "right", "right"]


def test_nothing_is_graded_against_a_bad_input(tmp_path):
    result = check(tmp_path, {"ann": RESULT}, "--csv", job=b"3\nmove 0 unto 2\nquit\n")
    assert (result.returncode, result.stdout) == (2, b"")
    assert result.stderr.startswith(b"job:2:8: error: ")
    assert b"an answer is missing" in check(tmp_path, {}).stderr
