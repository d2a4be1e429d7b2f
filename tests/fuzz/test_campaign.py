"""The campaign runner, with the real engines, on plugins that have faults planted in them."""

import os
import shutil
import signal
import subprocess
import time
from html.parser import HTMLParser

import pytest

from bench import AMPLE, CAMPAIGN, OVERREAD, ROOT, replay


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
            if (word == (uint32_t)sink + 0x5e3c2b7a) sink = data[size + 1];
        }""")
    bench.run("--engine", engine, "--seconds", AMPLE, "--stop-early", status=1)

    [finding] = bench.findings()
    report = (finding / "report.txt").read_text()
    assert (finding / "input").read_bytes() == b"FUZZz+<^"
    assert f"Found by: {engine}" in report
    assert "heap-buffer-overflow" in report and "in process" in report and "sample.c:" in report

    again = replay(finding)
    assert again.returncode == 1 and "heap-buffer-overflow" in again.stdout


def test_the_options_are_fuzzed_within_their_table(bench):
    bench.write("""
        int64_t mode = input->options[0].number, width = input->options[1].number;
        if (mode > 2 || width < 3 || width > 9) sink = data[size + 1];
        if (mode == 2 && width == 9) abort();""")
    bench.run("--engine", "libfuzzer", "--seconds", AMPLE, "--stop-early", status=1)
    [finding] = bench.findings()
    assert "-o mode=odd -o width=9" in (finding / "report.txt").read_text()
    assert ".crash." in finding.name


def test_each_kind_of_fault_is_one_finding(bench):
    faults = {
        "A": ("leak", "kept = malloc(9), kept = NULL;"),
        "B": ("hang", "for (;;) sink = 1;"),
        "D": ("exit", "exit(0);"),
        "E": ("undefined-behaviour", "sink = 1 << (int)(40 + size);"),
        "F": ("broken-promise", 'return spoold_error(output, size + 1, "beyond the end");'),
        "G": ("exit", "_exit(0);"),
    }
    body = "\n".join(f'if (STARTS("{mark}")) {code}' for mark, (_, code) in faults.items())
    seeds = [b"A1", b"A22", b"B", b"D1", b"E1", b"E22", b"F1", b"F22", b"FUZ", b"G1", b"P1", b"Q1"]
    bench.write(body, seeds=seeds, probe='if (STARTS("P")) sink = data[size + 1];',
                complete='if (STARTS("Q")) abort();')
    bench.screen(status=1)

    assert bench.kinds() == sorted([kind for kind, _ in faults.values()]
                                   + ["heap-buffer-overflow", "crash"])
    assert all(len((finding / "input").read_bytes()) == 1 for finding in bench.findings())


def test_every_excess_of_memory_is_one_finding(bench):
    bench.write("""
        if (STARTS("A")) kept = malloc((size_t)3 << 30);
        if (STARTS("B")) kept = malloc((size_t)3 << 29);
        if (STARTS("C")) kept = malloc((size_t)1 << 50);
        if (STARTS("D")) kept = calloc((size_t)1 << 40, (size_t)1 << 40);
        if (STARTS("E")) for (;;) kept = malloc(900 << 20);
        """, seeds=[b"A", b"B", b"C", b"D", b"E"])
    bench.screen(status=1)
    assert bench.kinds() == ["memory"]


def test_afl_finds_a_call_of_exit(bench):
    bench.write('if (STARTS("QUIT")) exit(0);')
    finding = bench.hunt("afl")
    assert bench.kinds() == ["exit"] and "Found by: afl" in (finding / "report.txt").read_text()


def test_a_job_that_is_slow_only_by_the_clock_is_no_hang(bench):
    """It stalls once, as if the machine were busy."""
    bench.write(f"""int mkdir(const char *, unsigned);
        if (mkdir("{bench.folder}/stalled", 0700) == 0) for (;;) pause();""")
    (bench.folder / "input").write_text("any")
    assert "the input passes" in bench.run("--replay", bench.folder / "input", status=0)
    assert (bench.folder / "stalled").exists()


@pytest.mark.parametrize("fault", ["abort();", "if (size == 0) sink = data[1];"])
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

    bench.write(OVERREAD.replace("[size + 1]", "[size]"))
    assert "now passes" in bench.run(*flags, status=0)
    assert not bench.findings()
    assert any(path.read_bytes().startswith(b"FUZZ") for path in bench.state.glob("corpus/*/*"))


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
def test_two_jobs_run_at_once_and_leave_no_process_when_stopped(bench, engine, stop):
    bench.write()
    command = bench.command("--engine", engine, "--seconds", AMPLE, "--jobs", "2")
    with subprocess.Popen(command) as campaign:
        try:
            sign = b"-max_total_time" if engine == "libfuzzer" else b"afl-fuzz"
            wait_until(lambda: sum(sign in line for line in bench.processes()) >= 2, campaign)
            assert "another campaign" in subprocess.run(bench.command(), capture_output=True,
                                                        text=True).stderr
            # AFL++ is soon three processes for each of our two: itself, a fork server, its child.
            wait_until(lambda: engine != "afl" or len(bench.processes()) >= 9, campaign)
        finally:
            campaign.send_signal(stop)
    if stop == signal.SIGKILL:
        wait_until(lambda: not bench.processes())
    else:
        assert campaign.returncode == 0 and not bench.processes()
        assert (bench.state / "report.html").exists()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes).get("class")))
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_has_plots_and_findings_and_inputs_stay_text(bench):
    markup = r"</pre><img src=x>&lt;\033\377"
    bench.write(f'if (STARTS("{markup}")) abort();', seeds=[b"</pre><img src=x>&lt;\033\377"])
    bench.run("--seconds", "2", status=1)
    page = Page(bench.state / "report.html")
    assert r"</pre><img src=x>&lt;\x1b\xff" in page.text and "sample.c:" in page.text
    assert {("path", "coverage"), ("path", "libfuzzer"), ("path", "afl")} <= set(page.tags)
    assert not {tag for tag, _ in page.tags} & {"img", "script", "link"}
    assert all(address.startswith("#") for address in page.addresses)


def test_what_cannot_run_exits_with_2(bench):
    assert "is not a file" in bench.run(status=2)
    bench.write("this is not C")
    assert "sample.c:" in bench.run("--engine", "libfuzzer", status=2)
    assert "takes the plugin's source" in bench.run("--plugin", __file__, status=2)
    assert "no target is named 'nonesuch'" in bench.run("nonesuch", status=2)
    assert "whole number" in bench.run("--seconds", "-1", status=2)
    assert "number from 1" in bench.run("--jobs", "0", status=2)
    assert "is no spool" in bench.run("--from-spool", bench.folder, status=2)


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
