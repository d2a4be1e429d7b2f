"""The campaign runner, with the real engines, on plugins that have faults planted in them."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CAMPAIGN = ROOT / "fuzz" / "campaign"
AMPLE = "300"  # A campaign that stops at its first finding never uses this many seconds.

pytestmark = pytest.mark.skipif(not (shutil.which("clang") and shutil.which("afl-fuzz")),
                                reason="needs clang and afl++")

PLUGIN = """
#include <spoold/plugin.h>
#include <stdlib.h>
#include <string.h>

#define STARTS(word) (size >= strlen(word) && memcmp(data, word, strlen(word)) == 0)
void *volatile kept;
volatile int sink;
void buffer_add(void) {} /* The host has one too. */

static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    const char *data = input->data;
    size_t size = input->size;
    %s
    spoold_write(output, data, size);
    return SPOOLD_OK;
}

static int probe(const char *data, size_t size)
{
    %s
    return 0;
}

static const struct spoold_option options[] = {
    {"mode", "", SPOOLD_CHOICE, "plain", .choices = "plain|fancy|odd"},
    {"width", "", SPOOLD_INTEGER, "5", .min = 3, .max = 9},
    {0}};

SPOOLD_PLUGIN(.name = "sample", .version = "1", .summary = "", .process = process, .probe = probe,
              .options = options);
"""
OVERREAD = 'if (STARTS("FUZZ")) sink = data[size];'


class Bench:
    """A plugin and a state, in a folder whose name a shell would trip over."""

    def __init__(self, folder):
        self.folder = folder
        self.state = folder / "state"
        self.source = folder / "sample.c"

    def write(self, process="", probe="", seeds=()):
        self.source.write_text(PLUGIN % (process, probe))
        self.source.with_suffix(".seeds").mkdir(exist_ok=True)
        for number, seed in enumerate(seeds):
            (self.source.with_suffix(".seeds") / str(number)).write_bytes(seed)

    def command(self, *flags, runner=CAMPAIGN):
        return [runner, "--state", self.state, "--plugin", self.source, *flags]

    def run(self, *flags, status, runner=CAMPAIGN):
        done = subprocess.run(self.command(*flags, runner=runner), capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        assert not self.processes()
        return done.stdout + done.stderr

    def processes(self):
        """The command lines that name the state."""
        lines = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            try:
                lines.append(path.read_bytes())
            except OSError:
                pass
        return [line for line in lines if bytes(self.state) in line]

    def findings(self):
        return sorted((self.state / "findings").iterdir())

    def figures(self):
        return json.loads((self.state / "figures" / "plugin-sample.json").read_text())


@pytest.fixture
def bench(tmp_path):
    folder = tmp_path / "it's a $folder"
    folder.mkdir()
    return Bench(folder)


def wait_until(condition, campaign=None):
    deadline = time.monotonic() + int(AMPLE)
    while not condition():
        assert time.monotonic() < deadline and (not campaign or campaign.poll() is None)
        time.sleep(0.05)


@pytest.mark.parametrize("engine", ["libfuzzer", "afl"])
def test_each_engine_finds_a_planted_fault(bench, engine):
    # The second word is in no dictionary, so only the tracing of comparisons can find it.
    bench.write("""
        uint32_t word;
        if (size >= 8 && STARTS("FUZZ")) {
            memcpy(&word, data + 4, 4);
            if (word == (uint32_t)sink + 0x5e3c2b7a) sink = data[size];
        }""")
    bench.run("--engine", engine, "--seconds", AMPLE, "--stop-early", status=1)

    [finding] = bench.findings()
    report = (finding / "report.txt").read_text()
    assert (finding / "input").read_bytes() == b"FUZZz+<^"
    assert f"Found by: {engine}" in report
    assert "heap-buffer-overflow" in report and "in process" in report and "sample.c:" in report

    [replay] = [line for line in report.splitlines() if line.startswith("Replay: ")]
    again = subprocess.run(shlex.split(replay)[1:], capture_output=True, text=True, cwd="/")
    assert again.returncode == 1 and "heap-buffer-overflow" in again.stdout


def test_the_options_are_fuzzed_within_their_table(bench):
    bench.write("""
        int64_t mode = input->options[0].number, width = input->options[1].number;
        if (mode > 2 || width < 3 || width > 9) sink = data[size];
        if (mode == 2 && width == 9) abort();""")
    bench.run("--engine", "libfuzzer", "--seconds", AMPLE, "--stop-early", status=1)
    [finding] = bench.findings()
    assert "-o mode=odd -o width=9" in (finding / "report.txt").read_text()
    assert ".crash." in finding.name


def test_each_kind_of_fault_is_one_finding(bench):
    faults = {
        "leak": "kept = malloc(9), kept = NULL;",
        "hang": "for (;;) sink = 1;",
        "memory": "kept = malloc((size_t)3 << 30);",
        "exit": "exit(0);",
        "undefined-behaviour": "sink = 1 << (int)(40 + size);",
        "broken-promise": 'return spoold_error(output, size + 1, "beyond the end");',
    }
    body = "\n".join(f"if (STARTS(\"{mark}\")) {code}"
                     for mark, code in zip("ABCDEF", faults.values()))
    seeds = [b"A1", b"A22", b"B", b"C1", b"D1", b"E1", b"E22", b"F1", b"F22", b"FUZ", b"P1"]
    bench.write(body, probe='if (STARTS("P")) sink = data[size];', seeds=seeds)
    bench.run("--engine", "libfuzzer", "--seconds", "0", status=1)

    kinds = [finding.name.split(".")[1] for finding in bench.findings()]
    assert kinds == sorted([*faults, "heap-buffer-overflow"])
    assert all(len((finding / "input").read_bytes()) == 1 for finding in bench.findings())


def test_a_job_that_is_slow_only_by_the_clock_is_no_hang(bench):
    """It stalls once, as if the machine were busy."""
    bench.write(f"""int mkdir(const char *, unsigned), pause(void);
        if (mkdir("{bench.folder}/stalled", 0700) == 0) for (;;) pause();""")
    (bench.folder / "input").write_text("any")
    assert "the input passes" in bench.run("--replay", bench.folder / "input", status=0)
    assert (bench.folder / "stalled").exists()


@pytest.mark.parametrize("fault", ["abort();", "if (size == 0) sink = data[0];"])
def test_a_fault_on_the_empty_file_is_a_finding(bench, fault):
    bench.write(fault)
    bench.run("--seconds", "1", status=1)
    [finding] = bench.findings()
    assert (finding / "input").read_bytes() == b""


def test_a_finding_fails_every_campaign_until_it_is_mended(bench):
    flags = ["--engine", "libfuzzer", "--seconds", "0"]
    bench.write(OVERREAD, seeds=[b"FUZZY"])
    bench.run(*flags, status=1)
    shutil.rmtree(bench.source.with_suffix(".seeds"))

    bench.write("\n\n" + OVERREAD)
    bench.run(*flags, status=1)
    assert len(bench.findings()) == 1

    bench.write(OVERREAD.replace("[size]", "[size - 1]"))
    assert "now passes" in bench.run(*flags, status=0)
    assert not bench.findings()
    assert b"FUZZ" in [path.read_bytes() for path in bench.state.glob("corpus/*/*")]


def test_a_clean_campaign_resumes_prunes_and_reports(bench):
    bench.write('if (STARTS("never this, surely") && size > 5000)\n    sink++;')
    output = bench.run("--seconds", "2", "--coverage", status=0)
    first = bench.figures()
    assert first["executions"]["libfuzzer"] > 0 and first["executions"]["afl"] > 0
    assert "last new path" in output and "branches" in output and "excerpt" not in output
    assert "sample.c" in (bench.state / "coverage" / "index.html").read_text()

    corpus = bench.state / "corpus" / "plugin-sample"
    for number in range(300):
        (corpus / f"alike-{number}").write_text(f"same {number:03}")
    bench.run("--engine", "libfuzzer", "--seconds", "1", status=0)
    second = bench.figures()
    assert second["executions"]["libfuzzer"] > first["executions"]["libfuzzer"]
    assert second["edges"] >= first["edges"] > 0
    assert len(list(corpus.iterdir())) == second["inputs"] < 300


@pytest.mark.parametrize("engine, stop", [("libfuzzer", signal.SIGINT), ("afl", signal.SIGTERM),
                                          ("afl", signal.SIGKILL)])
def test_a_stopped_campaign_leaves_no_process(bench, engine, stop):
    bench.write()
    with subprocess.Popen(bench.command("--engine", engine, "--seconds", AMPLE)) as campaign:
        try:
            sign = b"-max_total_time" if engine == "libfuzzer" else b"afl-fuzz"
            wait_until(lambda: any(sign in line for line in bench.processes()), campaign)
            assert "another campaign" in subprocess.run(bench.command(), capture_output=True,
                                                        text=True).stderr
            # AFL++ is by now four processes with ours: itself, a fork server and its child.
            wait_until(lambda: engine != "afl" or len(bench.processes()) >= 4, campaign)
        finally:
            campaign.send_signal(stop)
    if stop == signal.SIGKILL:
        wait_until(lambda: not bench.processes())
    else:
        assert campaign.returncode == 0 and not bench.processes()


def test_what_cannot_run_exits_with_2(bench):
    assert "is not a file" in bench.run(status=2)
    bench.write("this is not C")
    assert "sample.c:" in bench.run("--engine", "libfuzzer", status=2)
    assert "takes the plugin's source" in bench.run("--plugin", __file__, status=2)
    assert "no target is named 'nonesuch'" in bench.run("nonesuch", status=2)
    assert "whole number" in bench.run("--seconds", "-1", status=2)


def test_it_works_installed(bench):
    subprocess.run([CAMPAIGN, "--install", "/usr"], check=True,
                   env={**os.environ, "DESTDIR": str(bench.folder)})
    runner = bench.folder / "usr" / "bin" / "spoold-fuzz"
    bench.write(OVERREAD, seeds=[b"FUZZY"])
    output = bench.run("--seconds", "1", "options", status=1, runner=runner)
    assert "options: afl:" in output and "options: libfuzzer:" in output
    [finding] = bench.findings()
    assert str(ROOT) not in (finding / "report.txt").read_text().splitlines()[3]
    shutil.rmtree(bench.folder / "usr")
