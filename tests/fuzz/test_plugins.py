"""What a plugin is given, what it is held to, and how a real one is built."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from bench import CAMPAIGN, ROOT, replay

BUILD = Path(os.environ.get("SPOOLD_BUILD", ROOT / "build"))
PDF = b"%PDF-1.4\n%%EOF\n"
ENDS_AS_PDF = 'size >= 6 && strcmp(data + size - 6, "%%EOF\\n") == 0'


def test_a_replay_gives_exactly_the_file_and_the_options(bench):
    bench.write(f"""if (!({ENDS_AS_PDF})) sink = data[size + 1];
                    if (strcmp(input->options[2].text, "100%% a") == 0) abort();""")
    file = bench.folder / "a.pdf"
    file.write_bytes(PDF)
    assert "the input passes" in bench.run("--replay", file, status=0)
    assert "deadly signal" in bench.run("--replay", file, "-o", "title=100%% a", status=1)
    assert "no option 'titel'" in bench.run("--replay", file, "-o", "titel=a", status=2)


def test_a_seed_is_also_run_whole_and_a_finding_is_the_exact_file(bench):
    bench.write(f"""if ({ENDS_AS_PDF}) abort();
                    if (STARTS("x") && input->options[0].number == 2) sink = data[size + 1];""",
                seeds=[PDF, b"xy%%odd 7"])
    bench.screen(status=1)
    whole, with_option = bench.findings()
    assert (whole / "input").read_bytes() == b"%%EOF\n"
    assert (with_option / "input").read_bytes() == b"x"
    assert "input' -o mode=odd --plugin" in (with_option / "report.txt").read_text()
    assert replay(whole).returncode == replay(with_option).returncode == 1

    # As an earlier release kept it, and told how to replay it.
    (with_option / "options").unlink()
    (with_option / "input").write_bytes(b"x%%odd")
    bench.run("--replay", with_option / "input", status=1)


def test_a_large_file_in_the_corpus_is_run_whole(bench):
    bench.write("if (STARTS(\"a\") && data[size - 1] == '!') abort();")
    corpus = bench.state / "corpus" / "plugin-sample"
    corpus.mkdir(parents=True)
    (corpus / "large").write_bytes(b"a" * 2999999 + b"!")
    bench.screen("--stop-early", status=1)
    assert bench.kinds() == ["crash"] and (bench.findings()[0] / "input").read_bytes() == b"a!"


@pytest.mark.parametrize("engine, length", [("libfuzzer", 1), ("afl", 4100)])
def test_inputs_grow_past_a_line_buffer(bench, engine, length):
    bench.write("""char line[4200];
        if (STARTS("TITLE ")) sink = *(char *)memcpy(line, data, strcspn(data, "\\n"));""",
                seeds=[b"TITLE " + b"a" * length + b"\n"])
    assert len((bench.hunt(engine) / "input").read_bytes()) > 4200
    assert bench.kinds() == ["stack-buffer-overflow"]


LIBRARY = """
#include <stdlib.h>
#include <string.h>
int buffer_free(void) { return 7; } /* The host has one too. */
char *from_heap(int whole) { return memset(malloc(5000), 'a', whole ? 5000 : 4999); }
void from_stack(char *to, int whole)
{
    char text[2000];
    memcpy(to, memset(text, 'a', whole ? 2000 : 1000), 2000);
}
"""
SOUND = """
    char *from_heap(int whole), *block, text[2000];
    void from_stack(char *to, int whole);
    int buffer_free(void), helper(void);
    if (helper() != buffer_free()) abort();
    spoold_write(output, block = from_heap(!STARTS("A")), 5000);
    free(block);
    from_stack(text, !STARTS("B"));
    spoold_write(output, text, sizeof text);
    spoold_write(output, block = calloc(1, 300000), 300000);
    free(block);
"""
UNSTEADY = {
    "A": ("uninitialised", ""),
    "B": ("either", ""),  # A library's stack may also hold addresses from earlier calls.
    "C": ("uninitialised", "struct { char a; long b; } s; s.a = s.b = 1;"
                           "spoold_write(output, &s, sizeof s);"),
    "D": ("uninitialised", "spoold_reserve(output, 9); spoold_commit(output, 9);"),
    "E": ("nondeterministic", 'spoold_printf(output, "%ld", time(NULL) / 86400);'),
    "F": ("nondeterministic", 'spoold_printf(output, "%d", getpid());'),
    "G": ("nondeterministic", 'static int runs; return spoold_error(output, 0, "%d", runs++);'),
}


@pytest.mark.parametrize("kind", ["shared", "static"])
def test_a_plugin_of_several_files_around_a_library(bench, kind, monkeypatch):
    monkeypatch.chdir(bench.folder)
    for folder in ("lib", "include"):
        Path(folder).mkdir()
    Path("library.c").write_text(LIBRARY)
    Path("include/seven.h").write_text("#define SEVEN (SIX + 1)\n")
    Path("helper.c").write_text("#include <seven.h>\nint helper(void) { return SEVEN; }\n")
    link = "cc -shared -o lib/libmine.so" if kind == "shared" else "ar rc lib/libmine.a"
    subprocess.run(f"cc -fPIC -c library.c && {link} library.o", shell=True, check=True)
    flags = ["--source", "helper.c", "--cflags", "-I include -DSIX=6", "--libs", "-Llib",
             "--libs", "-lmine"]
    bench.write(SOUND.replace("!STARTS", "1 | STARTS"), seeds=[b"sound"])
    bench.run("--seconds", "1" if kind == "shared" else "0", *flags, status=0)

    bench.write(SOUND, seeds=[b"A"])
    bench.screen(*flags, status=1)
    assert bench.kinds() == ["uninitialised"]
    report = replay(bench.findings()[0]).stdout
    assert "uninitialised memory decides the output\nAfter 4999 bytes" in report
    assert "aaa\\xffaaa" in report and "aaa\\x00aaa" in report and "INFO: Seed" not in report
    if kind == "static":
        return

    bench.write(SOUND + "\n".join(f'if (STARTS("{mark}")) {{ {code} }}'
                                  for mark, (_, code) in UNSTEADY.items()))
    bench.screen(*flags, status=1)
    for mark, (expected, _) in UNSTEADY.items():
        Path("input").write_text(mark)
        done = subprocess.run(["setarch", "-R", bench.state / "programs/libfuzzer/plugin-sample",
                               "input"], capture_output=True, text=True,
                              env={"ASAN_OPTIONS": "detect_stack_use_after_return=1:symbolize=0"})
        words = {"uninitialised": "uninitialised memory", "nondeterministic": "two runs of",
                 "either": "(uninitialised memory|two runs of)"}[expected]
        assert re.search(f"broken promise: {words}", done.stderr), mark


@pytest.mark.skipif(not (BUILD / "bin/spoold").exists(), reason="needs spoold, in build/")
def test_the_crashes_of_a_spool_become_findings(bench):
    bench.write(f"""
        if (STARTS("bad")) return spoold_error(output, 0, "no");
        if (strstr(data, "boom") && {ENDS_AS_PDF}
            && strcmp(input->options[2].text, "a\\\\b 5% \\303\\251") == 0) abort();
        if (strstr(data, "bang")) *(volatile int *)kept = 1;
        if (STARTS("solved")) sink = 1;""", probe='if (STARTS("mine")) return 9;')
    spool, plugins = bench.folder / "spool", bench.folder / "plugins"
    plugins.mkdir()
    subprocess.run(["cc", "-shared", "-fPIC", "-I", ROOT / "plugins/include", bench.source,
                    "-o", plugins / "sample.so"], check=True)
    settings = bench.folder / "spoold.conf"
    settings.write_text("[spoold]\nsettle = 0ms\nresume_wait = 0ms\n"
                        "[queue titled]\nsolver = sample\nwidth = 7\ntitle = a\\b 5% é\n")
    inputs = {"titled/a.pdf": b"secret boom" + PDF, "sample/a.pdf": b"boom" + PDF,
              "sample/bad": b"bad", "sample/good": b"solved", "routed": b"mine, bang",
              "blocks/other": b"no blocks"}
    for name, data in inputs.items():
        (spool / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (spool / "in" / name).write_bytes(data)
    os.mkfifo(spool / "in/sample/fifo")
    subprocess.run([BUILD / "bin/spoold", "--config", settings, "--spool", spool,
                    "--plugins", plugins, "--once"])

    bench.state.mkdir(0o755)
    output = bench.screen("--from-spool", spool, status=1)
    assert "3 failed inputs were run, and 2 solved" in output
    assert "NOT RUN: 1 inputs in failed/blocks" in output
    assert bench.state.stat().st_mode & 0o077 == 0
    titled, routed = bench.findings()
    assert (routed / "input").read_bytes() == b"bang"
    assert (titled / "input").read_bytes() == b"boom%%EOF\n"
    assert (titled / "options").read_text() == "title=a\\b 5% é\n"
    assert "sample.c:" in replay(titled).stdout
    assert any(path.read_bytes().startswith(b"solved") for path in bench.state.glob("corpus/*/*"))

    done = subprocess.run([CAMPAIGN, "--from-spool", spool, "--state", bench.folder / "bundled",
                           "--engine", "libfuzzer", "--seconds", "0", "blocks"],
                          capture_output=True, text=True)
    assert done.returncode == 0
    assert "blocks: from the spool: 2 failed inputs were run" in done.stdout
