"""A plugin with a fault planted in it, and the runner's campaigns on it."""

import json
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CAMPAIGN = ROOT / "fuzz" / "campaign"
AMPLE = "900"  # A campaign that stops at its first finding never uses this many seconds.

PLUGIN = """
#include <spoold/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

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

static bool complete(const char *data, size_t size)
{
    %s
    return false;
}

static const struct spoold_option options[] = {
    {"mode", "", SPOOLD_CHOICE, "plain", .choices = "plain|fancy|odd"},
    {"width", "", SPOOLD_INTEGER, "5", .min = 3, .max = 9},
    {"title", "", SPOOLD_TEXT, ""},
    {0}};

SPOOLD_PLUGIN(.name = "sample", .version = "1", .summary = "", .process = process, .probe = probe,
              .complete = complete, .options = options);
"""
OVERREAD = 'if (STARTS("FUZZ")) sink = data[size + 1];'


class Bench:
    """A plugin and a state, in a folder whose name a shell would trip over."""

    def __init__(self, folder):
        self.folder = folder
        self.state = folder / "state"
        self.source = folder / "sample.c"

    def write(self, process="", probe="", seeds=(), complete=""):
        self.source.write_text(PLUGIN % (process, probe, complete))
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

    def screen(self, *flags, status):
        """Runs the seeds and the corpus, and no engine."""
        return self.run("--engine", "libfuzzer", "--seconds", "0", *flags, status=status)

    def hunt(self, engine, *flags):
        """Fuzzes up to the first finding, and returns it."""
        self.run("--engine", engine, "--seconds", AMPLE, "--stop-early", *flags, status=1)
        return self.findings()[0]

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

    def kinds(self):
        return [finding.name.split(".")[1] for finding in self.findings()]

    def figures(self):
        return json.loads((self.state / "figures" / "plugin-sample.json").read_text())


def replay(finding):
    """Runs the command in a finding's report, from another folder."""
    report = (finding / "report.txt").read_text(errors="surrogateescape")
    [line] = [line for line in report.splitlines() if line.startswith("Replay: ")]
    return subprocess.run(shlex.split(line)[1:], capture_output=True, text=True, cwd="/")
