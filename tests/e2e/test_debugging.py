"""`spoolctl solve` repeats a job as the daemon ran it, and lets tools see a plugin."""
import os

import pytest
from disks import need_program
from harness import BLOCKS_JOB, BLOCKS_RESULT, SANITIZED, SPOOLCTL, run, spoolctl
from plugins import ECHO, UNRULY_FORKED, compile_plugin, failure, solve
from programs import solve_with

OVERRUN = """
#include <spoold/plugin.h>
#include <stdio.h>
#include <stdlib.h>
static int peek(const struct spoold_input *input) { return input->data[input->size + 1]; }
static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    puts("noise");
    if (input->data[0] == 'a')
        abort();
    spoold_printf(output, "%d", input->data[0] == 'p' ? peek(input) & 0 : 7);
    return SPOOLD_OK;
}
SPOOLD_PLUGIN(.name = "overrun", .process = process);
"""

needs_plain_build = pytest.mark.skipif(SANITIZED, reason="spoolctl has a sanitizer of its own")


def unconfined(folder, job, *tool, flags=(), **options):
    compile_plugin(folder / "overrun.so", OVERRUN, "-g", *flags)
    (folder / "job").write_text(job)
    return run(*tool, SPOOLCTL, "solve", "--no-sandbox", "--plugins", folder, "--solver", "overrun",
               folder / "job", **options)


def test_what_a_plugin_prints_is_shown_escaped_before_its_error():
    assert failure(solve("complain \x1b[2J", folder=UNRULY_FORKED)).splitlines() == [
        "earlier", r"\x1b[2J",
        r"<stdin>: error: crashed: the solver exited with status 1; it last printed: \x1b[2J"]


def test_what_a_constructor_prints_is_shown_once_and_only_for_the_solver(tmp_path):
    for name in ("used", "unused"):
        compile_plugin(tmp_path / f"{name}.so", ECHO + f"""#include <stdio.h>
            __attribute__((constructor)) static void load(void) {{ puts("{name} loads"); }}
            SPOOLD_PLUGIN(.name = "{name}", .process = echo);""")
    for flags in [], ["-o", "memory=2G"]:
        result = solve("text", *flags, solver="used", folder=tmp_path)
        assert (result.stdout, result.stderr) == (b"text", b"used loads\n")


@pytest.mark.parametrize("flags, starts", [([], 1), (["-o", "timeout=1h"], 1),
                                           (["-o", "memory=2G"], 2)])
def test_the_worker_that_loads_the_plugin_runs_the_job_if_its_limits_allow(tmp_path, flags, starts):
    need_program("strace")
    result = run("strace", "-f", "-eexecve", "-o", tmp_path / "trace", SPOOLCTL, "solve",
                 "--solver", "blocks", *flags, stdin=BLOCKS_JOB,
                 env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert result.stdout == BLOCKS_RESULT, result.stderr
    assert (tmp_path / "trace").read_text().count('["spoold-worker"]') == starts


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_a_queues_options_and_limits_are_used(spool, flags):
    spool.configure("[queue loud]\nsolver = puppet\nprefix = !\nmax_output = 9\n"
                    "[queue puppet]\nprefix = ?\n")

    def repeat(job, *more):
        return spoolctl("solve", "--config", spool.config, *flags, *more, stdin=job)
    assert repeat(b"a", "--queue", "loud").stdout == b"!a"
    assert repeat(b"a", "--queue", "loud", "-o", "prefix=#").stdout == b"#a"
    assert "the limit is 9" in failure(repeat(b"emit 10", "--queue", "loud"))
    assert repeat(b"emit 10", "--queue", "loud", "-o", "max_output=10").stdout == b"x" * 10
    assert "1:1: error: told to fail" in failure(repeat(b"fail", "--queue", "loud"))
    assert repeat(b"a", "--solver", "puppet").stdout == b"?a"
    assert repeat(b"puppet" * 20_000).stdout == b"?" + b"puppet" * 20_000
    assert repeat(BLOCKS_JOB).stdout == BLOCKS_RESULT
    assert "there is no queue 'lost'" in failure(repeat(b"", "--queue", "lost"), 2)
    assert not spool.root.exists()


def test_no_sandbox_says_so_and_keeps_the_result_apart(tmp_path):
    result = unconfined(tmp_path, "x")
    assert result.stdout == b"7"
    assert b"warning: outside the sandbox" in result.stderr and result.stderr.endswith(b"noise\n")


def test_no_sandbox_runs_no_program(spool):
    assert "is for plugins" in failure(solve_with(spool, "/bin/cat", "", "--no-sandbox"), 2)


def test_gdb_stops_in_the_plugin(tmp_path):
    need_program("gdb")
    result = unconfined(tmp_path, "abort", "gdb", "-batch", "-nx", "-iex",
                        "set debuginfod enabled off", "-ex", "run", "-ex", "bt", "--args")
    assert b" in process (" in result.stdout, result.stderr


@needs_plain_build
def test_valgrind_sees_a_read_past_the_input(tmp_path):
    need_program("valgrind")
    report = unconfined(tmp_path, "peek", "valgrind", "-q").stderr
    assert b"Invalid read of size 1" in report and b": peek (" in report


@needs_plain_build
def test_the_sanitizers_see_it_too(tmp_path):
    library = run("cc", "-print-file-name=libasan.so").stdout.decode().strip()
    with pytest.raises(AssertionError, match=r"(?s)heap-buffer-overflow.* in peek"):
        unconfined(tmp_path, "peek", flags=["-fsanitize=address,undefined"],
                   env={**os.environ, "LD_PRELOAD": library})


SMASH = """
#include <spoold/plugin.h>
#include <string.h>
static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    char line[16];
    memcpy(line, input->data, input->size);
    spoold_write(output, line, 1);
    return SPOOLD_OK;
}
SPOOLD_PLUGIN(.name = "smash", .process = process);
"""


@pytest.mark.skipif(SANITIZED, reason="the sanitizer's memcpy would find it first")
def test_a_smashed_stack_is_shown_once_and_as_far_as_it_is_whole(tmp_path):
    compile_plugin(tmp_path / "smash.so", SMASH, "-g", "-fstack-protector-all")
    message = failure(solve("A" * 200, solver="smash", folder=tmp_path)).splitlines()[-1]
    assert message.count("process (<stdin>:") == 1 and "libgcc" not in message, message
