"""A [solver NAME] section makes a program a solver like any other."""
import filecmp
import gzip
import hashlib
import json
import os
import re
import shutil
import signal

import pytest
from disks import need_program
from documents import JAPANESE, japanese_pdf
from harness import BLOCKS_JOB, BLOCKS_RESULT, SANITIZED, SOURCE, SPOOLD, run, spoolctl, wait_until
from plugins import failure, without
from programs import BASH, PYTHON, needs_landlock, output, section, solve_with

pytestmark = needs_landlock

ARGUMENTS = "/usr/bin/printf '<%s>'"


def check(spool, **options):
    return run(SPOOLD, "--config", spool.config, "--check", **options)


def test_it_has_a_queue_and_other_queues_may_name_it(spool):
    spool.configure(section("/usr/bin/gzip -n", "gz")
                    + "[queue logs]\nsolver = gz\nmax_input = 9\n", settle="0ms")
    assert spool.once() == 0
    jobs = {f"gz/{i}": b"%d" % i * i for i in range(300)}
    for name, data in {**jobs, "logs/a": b"short", "logs/b": b"far too long"}.items():
        spool.drop(name, data)
    assert spool.once() == 1
    assert {name: gzip.decompress(spool.result(name)) for name in jobs} == jobs
    assert gzip.decompress(spool.result("logs/a")) == b"short"
    assert "input too large: the limit is 9" in spool.error("logs/b")
    assert re.search(r"^gz +program +/usr/bin/gzip -n$",
                     output(spoolctl("solvers", "--config", spool.config)), re.M)


def test_the_manuals_recipes(spool, tmp_path):
    for program in ("jq", "convert", "pdftotext"):
        need_program(program)
    page = (SOURCE / "docs/programs.md").read_text()
    (tmp_path / "words").mkdir()
    (tmp_path / "words/count.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    settings = "".join(re.findall(r"```ini\n(.*?)```", page, re.S))
    spool.configure(settings.replace("/opt/words", str(tmp_path / "words")), settle="0ms")
    assert spool.once() == 0
    picture = run("convert", "-size", "800x400", "gradient:", "png:-").stdout
    jobs = {"gz/a": b"text", "json/a.json": b'{"b":1,"a":[]}', "thumbs/a b.png": picture,
            "text/a.pdf": japanese_pdf(), "words/a": b"to be or to", "top/a": b"b\na\nb\n"}
    for name, data in jobs.items():
        spool.drop(name, data)
    assert spool.once() == 0
    assert gzip.decompress(spool.result("gz/a")) == b"text"
    assert spool.result("json/a.json") == b'{\n  "a": [],\n  "b": 1\n}\n'
    assert b"PNG 200x100" in run("identify", "-", stdin=spool.result("thumbs/a b.png")).stdout
    assert spool.result("text/a.pdf").decode().strip() == JAPANESE
    assert json.loads(spool.result("words/a")) == {"to": 2, "be": 1, "or": 1}
    assert spool.result("top/a").split() == [b"2", b"b", b"1", b"a"]


@pytest.mark.parametrize("line, words", [
    (r"""a  'b c' "d \" \e" f\ g '' h"i"'j'""", r'<a><b c><d " \e><f g><><hij>'),
    ("$HOME * ~ `id` a;b 9x9> ${in}", "<$HOME><*><~><`id`><a;b><9x9>><${in}>"),
    ("'a # b' 'c ; d' \\#e f#g  # it's a comment", "<a # b><c ; d><#e><f#g>"),
])
def test_the_line_is_split_as_a_shell_would(spool, line, words):
    assert output(solve_with(spool, f"{ARGUMENTS} {line}")) == words


@pytest.mark.parametrize("lines, message", [
    ("command = gzip", ":2: command: 'gzip' is no absolute path"),
    ("command =", ":2: command: expected a program"),
    ("command = /bin/cat 'a", "a ' is never closed"),
    ("command = /bin/cat \\", "ends in a backslash"),
    ("command = /bin/cat | /bin/wc", "no shell runs this line, so '|' does nothing"),
    ("command = /bin/cat 2>/dev/null", "'>' does nothing"),
    ("command = /bin/cat ; /bin/ls", "';' does nothing"),
    ("command = /usr/bin/convert -fill #fff", "quote a word that starts with '#'"),
    ("command = /bin/cat \u201ca b\u201d", "typographic"),
    ("command = /bin/cat\u00a0-n", "U+00A0"),
    ("read = /opt", ":1: the solver needs a line 'command = PROGRAM'"),
    ("command = /bin/cat\nread = data", ":3: read: 'data' is no absolute path"),
    ("command = /bin/cat\nenv = A=b c", "expected KEY=VALUE, found 'c'"),
    ("command = /bin/cat\ntimeout = 1s", "its limits go in [queue NAME]"),
    ("command = /bin/cat\ncommand = /bin/ls", "'command' is set twice"),
    ("command = /bin/cat\n[solver p]", "[solver p] is on line 1 already"),
    ("command = /bin/cat\n[solver game]\ncommand = /bin/cat", ":3: the name 'game' is taken by /"),
])
def test_a_wrong_section_is_refused(spool, lines, message):
    spool.config.write_text(f"[solver p]\n{lines}\n")
    assert message in failure(check(spool), 2)


def test_paths_keep_the_extension_and_nothing_else_of_a_name(spool):
    spool.configure(section("""/bin/sh -c 'echo {in} {out} "$SPOOLD_JOB" >{out}; echo noise'"""),
                    settle="0ms")
    assert spool.once() == 0
    names = {"a.pdf": ".pdf", "-rf b.tar.gz": ".tar.gz", "plain": "", "a.b c": "", "a.$(id)": "",
             "x.png[0]": "", "it's;.TXT": ".TXT", "a.\n": ""}
    for name in names:
        spool.drop(f"p/{name}", b"x")
    assert spool.once() == 0
    for name, extension in names.items():
        source, target, job = spool.result(f"p/{name}").decode().split(" ", 2)
        assert source[0] == "/" and source.endswith(f"/input{extension}")
        assert target[0] == "/" and target.endswith(f"/output{extension}") and job == name + "\n"


@pytest.mark.parametrize("command, message", [
    (r"/bin/sh -c 'echo half; printf 1\\n2\\033\\n >&2; exit 3'",
     r"sh exited with status 3: 1\n2\x1b" + "\n"),
    ("/bin/sh -c 'seq 100000 >&2; exit 1'", r"\n99999\n100000" + "\n"),
    ("/bin/bash -c 'printf é%.0s {1..999} >&2; printf x >&2; exit 1'", f": ...{'é' * 399}x\n"),
    ("/bin/sh -c 'kill -SEGV $$'", "crashed: Segmentation fault (SIGSEGV)\n"),
    ("/bin/true {out}", "true exited with status 0, and left no file at {out}\n"),
    ("/bin/mkdir {out}", "left no file at {out}\n"),
    ("/usr/bin/mkfifo {out}", "left no file at {out}\n"),
])
def test_a_failure_has_the_status_and_the_end_of_standard_error(spool, command, message):
    error = failure(solve_with(spool, command))
    assert error.endswith(message) and error.count("\n") == 1


def test_it_starts_in_an_empty_folder_with_little_environment(spool):
    spool.configure(section(BASH, env="'A=b c' LANG=C"), settle="0ms", workers=1)
    spool.start(env={"TOKEN": "secret"})
    for name in "ab":
        spool.drop(f"p/{name}", b"""ls -A; stat -c %a .; [[ $HOME == $PWD && $TMPDIR == $PWD ]] &&
            echo $A $LANG $TOKEN; ls /proc/self/fd/{3..9} 2>/dev/null
            trap; touch left; chmod 0 .""")
        assert spool.result(f"p/{name}") == b"700\nb c C\n"


@pytest.mark.parametrize("command, script, expected", [
    (BASH, "seq 9 | sort -r | head -1 | awk '{print $1 * 2}' >/dev/stdout; cat <(echo x)",
     "18\nx\n"),
    ("/bin/sh {in}", "for i in $(seq 200); do true | true | true; done; echo ok", "ok\n"),
    (BASH, "sleep 99 & kill $!; wait $!; echo $?; timeout 0.1 sleep 99; echo $?", "143\n124\n"),
    (BASH, """mkdir d; echo abc >d/a; chmod 751 d/a; touch -d @86400 d/a; cp -p d/a b; ln -s b c
              touch -h -d @5 c; mv b d/; stat -c '%a %Y' d/b c""", "751 86400\n777 5\n"),
    (BASH, """set -e; mkdir d e; echo x >d/a; ln -s absent d/l; cp -a d c; tar -c c | tar -xC e
              chown $UID e/c/a; chown -h $UID e/c/l; ! chown $((UID + 1)) e/c/a && cat e/c/a""",
     "x\n"),
    (PYTHON, """import asyncio, ctypes, os, subprocess, threading
open("a", "w").write("abcdef"); os.truncate("a", 2); asyncio.run(asyncio.sleep(0))
threading.Thread(target=print, args=[bool(ctypes.CDLL(None).tmpfile()), subprocess.check_output(
    ["cat", "a"], start_new_session=True)]).start()""", "True b'ab'\n"),
], ids=["pipeline", "forks", "signals", "files", "owners", "python"])
def test_scripts_work_as_they_do_elsewhere(spool, command, script, expected):
    assert output(solve_with(spool, command, script)) == expected


def test_make_runs_where_the_unit_forbids_setting_ids(spool):
    need_program("make")
    assert output(solve_with(spool, "/usr/bin/make -sf {in}", "all:\n\techo made\n",
                             preexec_fn=without("setresuid"))) == "made\n"


@pytest.mark.parametrize("size", [0, 65536, 65537, 256 << 10, (256 << 10) + 1, 9 << 20])
@pytest.mark.parametrize("command", ["/bin/cat", "/bin/cat /dev/stdin", "/bin/cp {in} {out}"])
def test_input_and_result_of_any_size(spool, command, size):
    data = os.urandom(size)
    result = solve_with(spool, command, data, "-o", f"max_output={max(size, 1)}")
    assert hashlib.sha1(result.stdout).digest() == hashlib.sha1(data).digest(), result.stderr


def test_it_need_not_read_its_input(spool):
    assert output(solve_with(spool, "/usr/bin/head -c 2", b"x" * (9 << 20))) == "xx"


def test_a_large_file_takes_no_memory(spool):
    spool.configure(section("/bin/cat"), settle="0ms")
    spool.start()
    with (spool.home / "large").open("wb") as file:
        file.writelines([os.urandom(1 << 20)] * 100)
    shutil.copy(spool.home / "large", spool.home / "next")
    (spool.home / "next").rename(spool.root / "in/p/large")
    spool.drop("p/small", b"x")
    large, small = spool.outcome("p/large"), spool.outcome("p/small")
    assert filecmp.cmp(spool.home / "large", large, shallow=False)
    assert (large.stat().st_mode, large.stat().st_nlink) == (small.stat().st_mode, 1)
    for process in [] if SANITIZED else [spool.daemon.pid, *spool.workers()]:
        with open(f"/proc/{process}/status") as status:
            assert int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) < 20 << 10


def test_a_large_result_is_copied_where_it_cannot_be_linked(spool):
    spool.configure(section("/bin/cat"), settle="0ms")
    assert spool.once() == 0
    data = os.urandom(1_000_000)
    spool.drop("p/a", data)
    assert spool.once(preexec_fn=without("linkat")) == 0
    assert spool.result("p/a") == data


def test_jobs_wait_for_a_missing_program(spool, tmp_path):
    spool.configure(section(f"{tmp_path}/later"), settle="0ms", rescan="50ms")
    cause = f"cannot run {tmp_path}/later: No such file or directory"
    assert cause in failure(check(spool), 2)
    spool.start()
    spool.drop("p/a", b"text")
    spool.drop("blocks/a", BLOCKS_JOB)
    assert spool.result("blocks/a") == BLOCKS_RESULT
    wait_until(lambda: cause in spoolctl("status", "--spool", spool.root).stdout.decode())
    assert spool.files("out") == ["blocks/a.out"]
    shutil.copy("/bin/cat", tmp_path / "copying")
    (tmp_path / "copying").rename(tmp_path / "later")
    assert spool.result("p/a") == b"text"


@pytest.mark.parametrize("text, mode, cause", [
    ("#!/bin/sh\n", 0o644, "Permission denied"),
    ("#!/bin/sh\r\n", 0o755, r"its interpreter /bin/sh\r: No such file"),
    ("#!/bin/sh\n", 0o777, "anyone may overwrite it"),
    ("echo no first line\n", 0o755, "Exec format error"),
])
def test_a_program_that_cannot_start_is_no_fault_of_the_job(spool, tmp_path, text, mode, cause):
    (tmp_path / "script").write_text(text)
    (tmp_path / "script").chmod(mode)
    assert cause in failure(solve_with(spool, tmp_path / "script"), 2)


def test_a_script_that_is_replaced_can_be_read_at_once(spool, tmp_path):
    script = tmp_path / "script"
    script.touch()
    spool.configure(section(f"/bin/sh {script}", read=script), settle="0ms", workers=1)
    spool.start()
    for word in ("old", "new"):
        (tmp_path / "saved").write_text(f"printf {word}")
        (tmp_path / "saved").rename(script)
        spool.drop(f"p/{word}", b"x")
        assert spool.result(f"p/{word}") == word.encode()


def test_without_a_scratch_folder_the_job_is_postponed(spool, tmp_path):
    result = solve_with(spool, "/bin/cat", env={"TMPDIR": str(tmp_path / "absent")})
    assert "cannot make a scratch folder" in failure(result, 2)


def test_without_landlock_no_program_runs(spool):
    kernel = without("landlock_create_ruleset")
    assert "no Landlock, and no program" in failure(solve_with(spool, "/bin/cat",
                                                               preexec_fn=kernel), 2)
    assert check(spool, preexec_fn=kernel).returncode == 2


def test_a_job_that_a_kill_interrupts_runs_again(spool, tmp_path):
    (tmp_path / "flags").mkdir()
    spool.configure(section(BASH, read=tmp_path / "flags"), settle="0ms")
    spool.start()
    spool.drop("p/a", f"until [ -e {tmp_path}/flags/go ]; do sleep 0.05; done; echo done".encode())
    wait_until(lambda: len(spool.processes()) > len(spool.workers()))
    spool.stop(signal.SIGKILL)
    (tmp_path / "flags/go").touch()
    assert spool.once() == 0
    assert spool.result("p/a") == b"done\n" and spool.files("out") == ["p/a.out"]
