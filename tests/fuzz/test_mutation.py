"""Mutation testing, and through it the oracles: chosen slips that only one check can find."""

import subprocess
import sys

import pytest

from bench import ROOT

sys.path.insert(0, str(ROOT / "fuzz"))
from mutation.slips import Slip, slips_of  # noqa: E402
from mutation.trial import REFUSED, SAME_CODE, SURVIVED, Laboratory  # noqa: E402
from runner import process  # noqa: E402

SAMPLE = """#define TWO (1 + 1)
static int table[] = {3, 4};

int f(int a, int *b)
{
    int c = g("x < 5, y", h(a, b)); /* a + b */
    if (!c && a <= 7)
        *b += 'x';
    return c;
}
"""


def test_slips_are_made_only_in_the_code_of_functions():
    slips = slips_of(ROOT, SAMPLE)
    assert sorted((slip.kind, SAMPLE[slice(*slip.edit[:2])], slip.edit[2]) for slip in slips) == [
        ("bound", "7", "6"),
        ("bound", "<=", "<"),
        ("dropped", "*b += 'x';", "do { if (0) *b += 'x'; } while (0);"),
        ("operator", "!", ""),
        ("operator", "&&", "||"),
        ("operator", "+=", "-="),
        ("swapped", '"x < 5, y", h(a, b)', 'h(a, b), "x < 5, y"'),
        ("swapped", "a, b", "b, a")]


CHOSEN = {  # The file, the right text, the wrong one, and the outcome or the broken promise.
    "quadratic": ("blocks/world.c", "--world->allowance < 0", "world->allowance < 0",
                  "too much work"),
    "drawing": ("blocks/explain.c", "column = 0;", "column = 1;", "wrong answer"),
    "probe": ("blocks/probe.c", "SPOOLD_PROBE_MAX", "0", "the probe does not claim"),
    "foreign": ("game/probe.c", "SCORE_DAMAGED : 0", "SCORE_DAMAGED : 1", "the probe's score"),
    "tail": ("strategy/complete.c", "*tail = ahead;", "(void)0;", "complete() wrongly says"),
    "error": ("game/reader.c", "number = reader->cases_read + 1", "number = 0", "wrong error"),
    "vector": ("game/fast.c", "* WORD_BASE", "+ WORD_BASE", "the fast path"),
    "table": ("domineering/table.c", "i * entry_words", "i + entry_words", "the trial '"),
    "temperature": ("domineering/thermograph.c", "-(bits &", "(bits &", "temperature is"),
    "harmless": ("blocks/world.c", "FIRST_STEP].a", "FIRST_STEP].b", SURVIVED),
    "same": ("blocks/ignored.c", "+= count", "+= count + 0", SAME_CODE),
    "refused": ("blocks/ignored.c", "+= count", "+= commands", REFUSED),
}


@pytest.fixture(scope="module")
def laboratory(tmp_path_factory):
    files = [ROOT / "plugins" / file for file, *_ in CHOSEN.values()]
    scratch = tmp_path_factory.mktemp("laboratory")
    process.LIBC.personality(process.ADDR_NO_RANDOMIZE)
    return Laboratory(ROOT / "build-fuzz", scratch / "no state", files, scratch)


@pytest.mark.parametrize("name", CHOSEN)
def test_a_chosen_slip(laboratory, tmp_path, name):
    file, right, wrong, expected = CHOSEN[name]
    path = ROOT / "plugins" / file
    text = path.read_text()
    start = text.index(right)
    outcome = laboratory.try_slip(Slip(path, name, (start, start + len(right), wrong)), text, 1, 1,
                                  tmp_path)
    assert expected in (outcome if ": " not in outcome else (tmp_path / "log").read_text())


def test_the_command_reports_a_share():
    output = subprocess.run([ROOT / "fuzz/mutate", "--count", "2", "--seed", "1", "--seconds", "1",
                             "plugins/game/heap.c"], capture_output=True, text=True, check=True)
    assert [line.split()[1] for line in output.stdout.splitlines() if line[:4] == "all "] == ["2"]
