"""The daemon's command line, its settings file, and reloading both settings and plugins."""
import json
import os
import shutil
import socket

import pytest
from faults import faulty, rule
from harness import (BLOCKS_JOB, BLOCKS_RESULT, SPOOLCTL, SPOOLD, plugin_folder, run, wait_until)


def check(tmp_path, text):
    (tmp_path / "conf").write_bytes(text)
    return run(SPOOLD, "--check", "--config", "conf", cwd=tmp_path)


@pytest.mark.parametrize("program", [SPOOLD, SPOOLCTL], ids=lambda path: path.name)
def test_help_and_version(program):
    helped, version = run(program, "--help"), run(program, "--version")
    assert (helped.returncode, version.returncode) == (0, 0)
    assert helped.stdout.startswith(f"Usage: {program.name} ".encode())
    assert version.stdout.startswith(f"{program.name} 0.".encode())


@pytest.mark.parametrize("arguments, part", [
    (["--bogus"], b"unknown flag '--bogus'"),
    (["-x"], b"unknown flag '-x'"),
    (["--spool"], b"--spool needs a value"),
    (["stray\x1b"], b"unexpected argument 'stray\\x1b'"),
    (["--once", "--check"], b"do not go together"),
    (["--check", "--config", "missing.conf"], b"missing.conf: No such file"),
    (["--check", "--plugins", "missing"], b"plugin folder missing: No such file"),
])
def test_wrong_usage(tmp_path, arguments, part):
    result = run(SPOOLD, *arguments, cwd=tmp_path)
    assert result.returncode == 2 and part in result.stderr


def test_a_flag_before_the_command_is_not_called_unknown(tmp_path):
    result = run(SPOOLCTL, "--spool", tmp_path, "status")
    assert result.returncode == 2 and b"put the command 'status' before the flags" in result.stderr


@pytest.mark.parametrize("closing", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_standard_stream_does_no_harm(spool, closing):
    assert spool.once() == 0
    spool.configure(settle="0ms")
    spool.drop("puppet/a", b"text")
    assert run("sh", "-c", f'exec "$@" {closing}', "sh", SPOOLD, "--once", "--config",
               spool.config).returncode == 0
    assert spool.result("puppet/a") == b"text"
    result = run("sh", "-c", f'exec "$@" {closing}', "sh", SPOOLCTL, "solve", stdin=BLOCKS_JOB)
    assert result.returncode == (0 if closing == "2>&-" else 2)


def test_a_start_that_takes_longer_than_rescan_to_fail(spool):
    spool.configure(rescan="10ms")
    spool.root.mkdir()
    (spool.root / "work").touch()
    assert spool.once(env=faulty(rule("delay", ("openat64",), "*/work", 100))) == 2
    assert "cannot use the spool" in spool.log()


@pytest.mark.parametrize("text, part", [
    (b"[spoold]\n\nworker = 4\n", b"conf:3: unknown key 'worker' in [spoold]"),
    (b"[spoold]\nsettle = 5\n", b"conf:2: settle: expected a duration"),
    (b"[spoold]\nmemory = 1K\n", b"conf:2: memory: expected a value from 1M"),
    (b"[spoold]\nworkers = 2\nworkers = 3\n", b"conf:3: 'workers' is set twice"),
    (b"[spoold]\nworkers\n", b"conf:2: expected KEY = VALUE"),
    (b"[spoold]\nspool =\n", b"conf:2: spool: expected a path"),
    (b'[spoold]\nspool = "/srv/my spool"\n', b"conf:2: spool: values take no quotes"),
    (b"[spoold]\nignore = '*.tmp'\n", b"conf:2: ignore: values take no quotes"),
    (b"[spoold]\nspool = ~/spool\n", b"conf:2: spool: '~' is not expanded"),
    (b"[spoold]\nmetrics = $HOME/m.prom\n", b"conf:2: metrics: '$' is not expanded"),
    (b"[spoold]\nspool =\xc2\xa0/srv\n", b"conf:2: spool: found a no-break space"),
    (b"[spoold]\nignore = *.a\xc2\xa0*.b\n", b"conf:2: ignore: found a no-break space"),
    (b"[spoold]\nignore = *[,]v *.a, *.b\n", b"conf:2: ignore: separate the patterns with blanks"),
    (b"[spoold]\nignore = *.tmp;*.part\n", b"conf:2: ignore: separate the patterns with blanks"),
    (b"[spoold]\nignore = *.tmp ; *.part\n", b"conf:2: ';' could start a comment or separate"),
    (b"[spoold]\nignore = *.tmp|*.part\n", b"conf:2: ignore: separate the patterns with blanks"),
    (b'[spoold]\nignore = .* "*.tmp"\n', b"conf:2: ignore: patterns take no quotes"),
    ("[spoold]\nignore = .* \u201c*.tmp\u201d\n".encode(), b"patterns take no quotes"),
    (b"[spoold]\nignore = tmp/*\n", b"conf:2: ignore: a pattern is for a file's name"),
    (b"[spoold]\nignore = New[ ]File\n", b"conf:2: ignore: a '[' is not closed"),
    (b"[spoold]\nignore = *.a \\\n  *.b\n", b"conf:2: ignore: a pattern cannot end with a back"),
    (b"[spoold]\nignore = .* #recycle *.part\n", b"conf:2: '#recycle' could start a comment or"),
    (b"[spoold]\nignore = .* #*.bak *.part\n", b"or '[#]*.bak' for a pattern"),
    (b"[queue a]\nprefix = #fff\n", b"conf:2: '#fff' could be a comment or the value"),
    (b"[queue a]\nprefix = ;\n", b"conf:2: ';' could be a comment or the value"),
    ("[spoold]\nignore = *.a\u3000*.b\n".encode(), b"conf:2: ignore: found an invisible char"),
    ("[spoold]\nspool = /srv\u200b\n".encode(), b"conf:2: spool: found an invisible character"),
    ("[spoold]\nspool = /srv\u2002# here\n".encode(), b"(U+2002)"),
    ("[spoold]\ntime\u00adout = 1s\n".encode(), b"conf:2: found an invisible character (U+00AD)"),
    ("[spoold]\ntimeout = 1\u202fs\n".encode(), b"(U+202F)"),
    ("[spoold]\n\ufeff[queue game]\n".encode(), b"conf:2: found an invisible character (U+FEFF)"),
    ("[queue a]\nsolver = game\u00a0\n".encode(), b"conf:2: solver: found a no-break space"),
    ("[spoold]\n# slow\u2028[queue game]\n".encode(), b"conf:2: found a Unicode line separator"),
    (b"[cluster]\ntimeout = 1s\n", b"conf:2: 'timeout' belongs in [spoold], not in [cluster]"),
    (b"[spoold]\nspool = s\nmetrics = s/in/m\n", b"conf: metrics: s/in/m cannot be in the spool's"),
    (b"[spoold]\nspool = s/\nmetrics = ./s/x/../out/q/m\n", b"cannot be in the spool's out,"),
    (b"[spoold]\nspool = s\nmetrics = s/work/lock\n", b"cannot be in the spool's work/lock"),
    (b"[spoold]\nspool = s\n[cluster]\nkey_file = s/in/k\n", b"conf: key_file: s/in/k cannot be"),
    (b"[spoold]\nmetrics = ./conf\n", b"conf: metrics: ./conf is also the settings file"),
    (b"[spoold]\nmetrics = .\n", b"conf: metrics: . is a folder"),
    (b"workers = 2\n", b"conf:1: 'workers' is in no section"),
    (b"# nothing in it\n[spool]\n", b"conf:2: unknown section [spool]"),
    (b"[queue ../up]\nsolver = game\n", b"conf:1: the queue name '../up'"),
    (b"[queue a]\nsolver = game\n[queue a]\n", b"conf:3: [queue a] is on line 1 already"),
    (b"[queue a]\n", b"conf:1: the queue needs a line 'solver = NAME'"),
    (b"[queue a]\n\nsolver = gam\n", b"conf:3: no solver is named 'gam'; the solvers are: blocks"),
    (b"[queue game]\nsolver = blocks\n", b"conf:2: the queue 'game' belongs to the solver"),
    (b"[queue a]\nround = 2\nsolver = strategy\n", b"conf:2: strategy has no option 'round'"),
    (b"[queue strategy]\nrounds = many\n", b"conf:2: rounds: expected a whole number"),
    (b"[queue game]\ntimeout = 0\n", b"conf:2: timeout: expected a value from 1ms"),
    ("[spoold]\n".encode("utf-16"), b"conf:1: found a NUL byte; save the file as UTF-8"),
    (b"# old Mac\r[spoold]\rworkers = 2\r", b"conf:1: found a lone CR"),
    (b"[spoold]\nignore = " + b"x" * 5000 + b"\n", b"conf:2: the line is longer than"),
], ids=lambda value: repr(value[:30]))
def test_bad_settings_name_file_line_and_cause(tmp_path, text, part):
    result = check(tmp_path, text)
    assert result.returncode == 2 and part in result.stderr


def test_settings_as_editors_save_them(tmp_path):
    text = (b"\xef\xbb\xbf[spoold] # main\r\n  workers=2 ; two\r\n\tsettle = 2s # soon\r\n\r\n"
            b"ignore = ~$* *[,]v\r\nspool = ./~it's\r\n"
            b"[ queue  " + b"q" * 63 + b" ]\r\nsolver = game")
    result = check(tmp_path, text)
    assert result.returncode == 0 and b"in order" in result.stdout, result.stderr
    assert os.listdir(tmp_path) == ["conf"]


@pytest.mark.parametrize("written, meant", [
    (".* #*# *.part", ".* #*# *.part"),
    ("#*# #* *:Zone.Identifier *.!qB # left by programs", "#*# #* *:Zone.Identifier *.!qB"),
    (".* #*.bak", ".* #*.bak"),
    ("*.tmp # and once *.bak", "*.tmp"),
    ("*.tmp #temporary files, right?", "*.tmp"),
    ("*.tmp #and once *.bak", "*.tmp"),
    ("*.tmp ## *.bak", "*.tmp"),
    ("*.tmp\t;*.bak", "*.tmp"),
    ("*.tmp ; and once *.bak", "*.tmp"),
    ("# nothing at all", ""),
    ("it's* *[;,]1 []] [[:digit:]]* *\\;", "it's* *[;,]1 []] [[:digit:]]* *\\\\;"),
])
def test_patterns_and_comments_are_told_apart(spool, written, meant):
    spool.configure(ignore=written)
    assert spool.once() == 0
    assert json.loads((spool.root / "work/status.json").read_text())["daemon"]["ignore"] == meant


@pytest.mark.parametrize("blank", ["\f", "\v", " \f\t"])
def test_a_section_after_a_page_break_holds_for_its_queue_alone(spool, blank):
    spool.configure(f"{blank}[queue small]\nmax_input = 1\nsolver = puppet\n"
                    "[queue puppet]\nprefix=#fff # a colour\n", settle="0ms")
    spool.start()
    for name in ("small/a", "puppet/a"):
        spool.drop(name, b"text")
    assert "max_input" in spool.error("small/a") and spool.result("puppet/a") == b"#ffftext"


def test_metrics_are_kept_out_of_the_spool_that_is_really_used(spool, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    spool.configure(metrics=tmp_path / "link/other/in/m.prom")
    assert spool.spawn("--once", "--spool", tmp_path / "other").wait() == 2
    spool.configure(metrics=spool.root / "in\u3000use.prom")
    assert spool.once() == 0 and (spool.root / "in\u3000use.prom").exists()


def test_a_relative_path_starts_from_the_file_and_a_flag_wins(tmp_path):
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/conf").write_text("[spoold]\nspool = beside\n")
    assert run(SPOOLD, "--once", "--spool", "a/b", "--config", "etc/conf",
               cwd=tmp_path).returncode == 0
    assert (tmp_path / "a/b/in/blocks").is_dir() and not (tmp_path / "etc/beside").exists()
    assert run(SPOOLD, "--once", "--config", "etc/conf", cwd=tmp_path).returncode == 0
    assert (tmp_path / "etc/beside/in/blocks").is_dir()


def test_a_queue_has_its_own_options_and_limits(spool):
    spool.configure("[queue loud]\nsolver = puppet\nprefix = LOUD:\nmax_input = 9\n"
                    "[queue puppet]\nprefix = own:\n")
    spool.start()
    for name, data in (("loud/a", b"short"), ("loud/b", b"ten bytes!"), ("c", b"puppet show")):
        spool.drop(name, data)
    assert spool.result("loud/a") == b"LOUD:short"
    assert "the limit is 9; the setting 'max_input'" in spool.error("loud/b")
    assert spool.result("c") == b"own:puppet show"


def test_one_log_line_for_each_job(spool):
    spool.start()
    spool.drop("blocks/good", BLOCKS_JOB)
    spool.drop("blocks/bad\nname", b"3\nmove 2 unto 0\nquit\n")
    assert spool.result("blocks/good") == BLOCKS_RESULT
    assert spool.error("blocks/bad\nname") == (
        "bad\\nname:2:8: error: expected 'onto' or 'over', found 'unto'\n"
        "    move 2 unto 0\n"
        "           ^\n")
    spool.stop()
    bad, good = sorted(line.split(" ", 3)[3] for line in spool.log().splitlines()
                       if line.split()[1] == "job")
    assert bad.startswith("blocks/bad\\nname: failed: line 2, column 8: expected 'onto'")
    assert good.startswith("blocks/good: solved by blocks in ")


def test_reload_changes_queues_and_spares_the_running_job(spool):
    spool.configure("[queue old]\nsolver = puppet\nprefix = old:\n")
    spool.start()
    spool.drop("old/running", b"sleep 1500")
    wait_until(lambda: spool.files("work/jobs"))
    spool.configure("[queue new]\nsolver = puppet\nprefix = new:\n", ignore="*.skip")
    assert spool.reload()

    wait_until((spool.root / "in/new").is_dir)
    for name in ("old/late", "new/a.skip", "new/a.tmp"):
        spool.drop(name, b"text")
    assert spool.result("new/a.tmp") == b"new:text"
    assert spool.result("old/running") == b"old:sleep 1500"
    assert spool.files("in") == ["new/a.skip", "old/late"]


def test_a_shorter_settle_holds_for_the_files_that_wait_already(spool):
    spool.configure(settle="24h")
    spool.start()
    (spool.root / "in/puppet/copied").write_bytes(b"text")
    wait_until(lambda: "settling" in (spool.root / "work/status.json").read_text())
    spool.configure(settle="10ms")
    assert spool.reload()
    assert spool.result("puppet/copied") == b"text"


def test_reload_takes_up_a_new_plugin_and_a_new_version(spool, tmp_path):
    plugins = tmp_path / "plugins"
    plugins.mkdir(mode=0o755)
    spool.configure(plugins=plugins)
    spool.start()
    for version, source in ((b"1", "puppet"), (b"2", "puppet2")):
        shutil.copy(plugin_folder(source) / f"{source}.so", plugins / "next")
        (plugins / "next").rename(plugins / "puppet.so")
        assert spool.reload()
        wait_until((spool.root / "in/puppet").is_dir)
        spool.drop(f"puppet/{source}", b"whoami")
        assert spool.result(f"puppet/{source}").split()[0] == version


@pytest.mark.parametrize("change, part", [
    ({"settle": "soon"}, "spoold.conf:4: settle: expected a duration"),
    ({"spool": "elsewhere"}, "another 'spool' takes a restart"),
])
def test_bad_settings_leave_the_old_ones_running(spool, change, part):
    spool.configure("[queue puppet]\nprefix = old:\n")
    spool.start()
    spool.configure("[queue puppet]\nprefix = new:\n", **change)
    assert not spool.reload() and part in spool.log()
    spool.drop("puppet/a", b"text")
    assert spool.result("puppet/a") == b"old:text"


def test_reloads_under_load_lose_no_job(spool):
    spool.start()
    names = [f"puppet/{number}" for number in range(600)]
    for number, name in enumerate(names):
        spool.drop(name, b"sleep 1 " + name.encode())
        if number % 100 == 50:
            spool.configure(workers=1 + number // 100 % 3)
            assert spool.reload()
    for name in names:
        assert spool.result(name) == b"sleep 1 " + name.encode()
    assert len(spool.files("out")) == len(spool.files("done")) == len(names)


def test_systemd_is_told_of_each_step(spool, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "notify"))
        manager.settimeout(60)

        def hear(word):
            while word not in (message := manager.recv(4096)):
                pass
            return message

        spool.log_file.touch()
        stream = spool.log_file.stat()
        spool.start(env={"NOTIFY_SOCKET": str(tmp_path / "notify"), "WATCHDOG_USEC": "1500000",
                         "JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}"})
        assert b"STATUS=0 waiting" in hear(b"READY=1")
        hear(b"WATCHDOG=1")
        spool.configure(settle="soon")
        spool.reload()
        hear(b"RELOADING=1")
        hear(b"READY=1")
        spool.daemon.terminate()
        hear(b"STOPPING=1")
        assert spool.daemon.wait() == 0
    assert [line[:3] for line in spool.log().splitlines()] == ["<5>", "<3>", "<5>"]
