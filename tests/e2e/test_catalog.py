"""Which plugins are loaded, and which of them gets a file."""
import shutil

import pytest
from harness import BLOCKS_JOB, BLOCKS_RESULT, BUILD, SOURCE, plugin_folder, run, wait_until
from plugins import ECHO, compile_plugin, echo_plugin, solve

PUPPET = plugin_folder("puppet") / "puppet.so"


def complaint(folder):
    """What is said of the plugins in `folder`, while the others run on."""
    result = solve(BLOCKS_JOB, solver="blocks", folder=folder)
    assert (result.returncode, result.stdout) == (0, BLOCKS_RESULT)
    return result.stderr.decode()


def test_the_headers_example_builds_with_one_command_and_runs(tmp_path):
    assert run("cmake", "--install", BUILD, "--prefix", tmp_path / "P").returncode == 0
    header = (SOURCE / "plugins/include/spoold/plugin.h").read_text()
    example = header[header.index(" *     #include"):header.index(" * Build it with")]
    (tmp_path / "echo.c").write_text("\n".join(line[7:] for line in example.splitlines()))
    assert run(*"cc -shared -fPIC -I P/include echo.c -o echo.so".split(),
               cwd=tmp_path).returncode == 0
    result = run("P/bin/spoolctl", "solve", "--plugins", ".", "--solver", "echo", stdin=b"a\0\xff",
                 cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"a\0\xff", b"")


@pytest.mark.parametrize("descriptor, flags, cause", [
    ("", [], "it has no symbol spoold_plugin"),
    ("const struct spoold_plugin spoold_plugin = {.abi = 99};", [], "it was built for ABI 99"),
    ('SPOOLD_PLUGIN(.name = "../up", .process = echo);', [], "its name '../up' does not match"),
    ('SPOOLD_PLUGIN(.name = "game", .process = echo);', [], "its name 'game' is taken by "),
    ('SPOOLD_PLUGIN(.name = "idle");', [], "it has no process function"),
    ('SPOOLD_PLUGIN(.name = (char *)8, .process = echo);', [], "crashed: Segmentation fault"),
    ("int lost(void); int call(void) { return lost(); }", [], "undefined symbol: lost"),
    ('SPOOLD_PLUGIN(.name = "stack", .process = echo);', ["-Wl,-z,execstack"], None),
], ids=["none", "abi", "name", "duplicate", "process", "pointer", "symbol", "executable stack"])
def test_a_misfit_is_reported(tmp_path, descriptor, flags, cause):
    path = compile_plugin(tmp_path / "misfit.so", ECHO + descriptor, *flags)
    message = complaint(tmp_path)
    assert f"cannot load {path}: " in message
    assert cause is None or cause in message  # The last one's words depend on the C library.


def test_what_is_no_library_is_reported(tmp_path):
    (tmp_path / "text.so").write_text("text\n" * 100)
    (tmp_path / "folder.so").mkdir()
    (tmp_path / "dangling.so").symlink_to("nowhere")
    (tmp_path / "notes.txt").write_text("")
    lines = complaint(tmp_path).splitlines()
    assert len(lines) == 3
    for line, cause in zip(lines, ["No such file", "not a regular file", "invalid ELF header"]):
        assert cause in line


@pytest.mark.parametrize("loose, mode, refused", [
    ("real/deep/puppet.so", 0o757, True),
    ("real/deep/puppet.so", 0o775, False),
    ("real/deep", 0o777, True),
    ("real/deep", 0o1777, True),
    ("real", 0o777, True),
    ("real", 0o1777, False),
    ("middle", 0o777, True),
    ("plugins", 0o777, True),
])
def test_a_plugin_that_anyone_may_replace_is_refused(tmp_path, loose, mode, refused):
    for folder in ("real", "real/deep", "middle", "plugins"):
        (tmp_path / folder).mkdir(0o755)
    shutil.copy(PUPPET, tmp_path / "real/deep")
    (tmp_path / "middle/link").symlink_to(tmp_path / "real/deep/puppet.so")
    (tmp_path / "plugins/puppet.so").symlink_to("../middle/link")
    (tmp_path / loose).chmod(mode)
    assert ("anyone may overwrite it" in complaint(tmp_path / "plugins")) == refused


def test_the_daemon_reports_a_misfit_and_runs_on(spool, tmp_path):
    (tmp_path / "plugins").mkdir(0o755)
    compile_plugin(tmp_path / "plugins/misfit.so", ECHO)
    spool.configure(plugins=tmp_path / "plugins")
    spool.start()
    spool.drop("a", BLOCKS_JOB)
    assert spool.result("a") == BLOCKS_RESULT
    assert "misfit.so: it has no symbol spoold_plugin" in spool.log()


def test_routing(spool, tmp_path):
    folder = tmp_path / "plugins"
    folder.mkdir(0o755)
    for place, name in enumerate(["first", "second", "third"], 1):
        echo_plugin(folder, name, f"size == 4 && *data == '@' ? data[{place}] - '0' : 0")
    spool.configure(plugins=folder)
    spool.start()
    for scores in ("100", "132", "223", "212", "000"):
        spool.drop(scores, f"@{scores}".encode())
    spool.drop("empty", b"")
    spool.drop("blank", b" \r\n")
    spool.drop("late", b"\n" * 4096 + BLOCKS_JOB)
    spool.drop("wide", "hello".encode("utf-16"))

    for scores, taker in [("100", "first"), ("132", "second"), ("223", "third")]:
        spool.result(scores)
        wait_until(lambda: any(scores in line and taker in line
                               for line in spool.log().splitlines()), f"{taker} in the log")
    assert "several solvers recognise the content equally" in spool.error("212")
    assert spool.error("212").endswith(" first, third\n")
    assert "no solver recognises the content" in spool.error("000")
    assert "first, game, second, strategy, third" in spool.error("000")
    assert "the file is empty" in spool.error("empty")
    assert "the file is empty but for blanks" in spool.error("blank")
    assert "only the start of a file is looked at" in spool.error("late")
    assert "UTF-16" in spool.error("wide")
