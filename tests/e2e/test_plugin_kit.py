"""The example plugin, built outside the tree against an installed prefix."""
import random
import shutil

import pytest
from harness import SOURCE, run
from installation import environment_for, install, must_run
from test_manual import steps

CUE = b"1\n00:00:01,000 --> 00:00:02,000\nHello\n\n"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Has the example among its plugins."""
    home = tmp_path_factory.mktemp("kit")
    install(home / "my prefix")
    shutil.copytree(home / "my prefix/share/doc/spoold/examples/plugin", home / "plugin")
    must_run("make", "install", cwd=home / "plugin", env=environment_for(home / "my prefix"))
    return home / "my prefix"


def solve(prefix, job, *flags):
    return run(prefix / "bin/spoolctl", "solve", *flags, stdin=job)


def test_the_guide_says_what_happens(tmp_path):
    prefix = tmp_path / "prefix"
    install(prefix)
    shutil.copytree(prefix / "share/doc/spoold/examples/plugin", tmp_path / "mine")
    guide = list(steps(SOURCE / "docs/plugins.md"))
    assert guide
    for command, text in guide:
        result = run("bash", "-c", f"({command}) 2>&1", cwd=tmp_path / "mine",
                     env=environment_for(prefix))
        assert result.stdout.decode() == text, command


def test_shifting_agrees_with_arithmetic(prefix):
    def file(times):
        def clock(time):
            return (f"{time // 3600000:02}:{time // 60000 % 60:02}:{time // 1000 % 60:02},"
                    f"{time % 1000:03}")
        return "".join(f"{number}\n{clock(time)} --> {clock(time + 999)}\ntext\n\n"
                       for number, time in enumerate(times, 1)).encode()

    times = random.Random(1).sample(range(61001, 10**8), 500)
    assert solve(prefix, file(times), "-o", "shift=-61001").stdout == file(t - 61001 for t in times)


@pytest.mark.parametrize("job", [CUE.replace(b"\n", b"\r\n"), CUE.replace(b"\n", b"\r"),
                                 CUE.rstrip(), b"\n\n" + CUE.replace(b"\n", b" \n") + b"\n",
                                 CUE.replace(b",", b"."), b"4" + CUE])
def test_files_as_people_save_them(prefix, job):
    assert solve(prefix, job).stdout == CUE


def test_the_encoding_is_kept(prefix):
    for job in (b"\xef\xbb\xbf" + CUE, CUE.replace(b"Hello", b"Ol\xe1")):
        assert solve(prefix, job).stdout == job


@pytest.mark.parametrize("job, error", [
    (b"", ":1:1: error: expected the number"),
    (CUE.replace(b"00:00:02", b"00:60:02"), ":2:21: error: expected HH:MM:SS,mmm"),
    (CUE.replace(b"02,000", b"02,0000"), ":2:30: error: expected HH:MM:SS,mmm"),
    (CUE.replace(b"02,", b"00,"), ":2:1: error: this subtitle ends before it starts"),
    (CUE[:-1] + CUE, ":5:1: error: expected an empty line"),
    (CUE + b"2\n", "error: expected HH:MM:SS,mmm"),
    (CUE.decode().encode("utf-16"), "UTF-16"),
])
def test_errors(prefix, job, error):
    result = solve(prefix, job, "--solver", "subtitles")
    assert (result.returncode, result.stdout) == (1, b"") and error in result.stderr.decode()


def test_the_probe_leaves_the_bundled_solvers_their_files(prefix):
    for job in SOURCE.glob("examples/jobs/*.txt"):
        assert solve(prefix, job.read_bytes()).returncode == 0


def test_the_makefile_takes_sources_and_libraries_and_tests_the_new_build(prefix, tmp_path):
    """The prefix has the unchanged example installed."""
    folder = shutil.copytree(prefix / "share/doc/spoold/examples/plugin", tmp_path / "mine")

    def make(*words):
        return run("make", "-s", *words, cwd=folder, env=environment_for(prefix))
    (folder / "more.c").write_text("""#include <seccomp.h>
        __attribute__((constructor)) static void load(void) { seccomp_version(); }""")
    assert make("test", "PACKAGES=libseccomp").stdout == b"ok: tests/seconds\nok: tests/tea\n"
    assert b"libseccomp" in (folder / "subtitles.so").read_bytes()
    (folder / "more.c").unlink()

    source = folder / "subtitles.c"
    source.write_text(source.read_text().replace('.default_value = "0"', '.default_value = "1"')
                      .replace("expected HH", "wanted HH"))
    result = make("-k", "test")
    assert result.returncode != 0 and result.stdout.count(b"FAILED") == 2
