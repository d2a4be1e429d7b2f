"""Reads a sanitizer's report, to say what failed and whether two failures are the same."""

import re
from dataclasses import dataclass

from .process import Outcome

HANG = "hang"

KINDS = [
    (r"^broken promise: uninitialised memory", "uninitialised"),
    (r"^broken promise: two runs of one input differ", "nondeterministic"),
    (r"^broken promise: ", "broken-promise"),
    (r"ERROR: libFuzzer: timeout", HANG),
    (r"ERROR: libFuzzer: out-of-memory|mmap_limit_mb|hard rss limit exhausted", "memory"),
    (r"SUMMARY: AddressSanitizer: (out-of-memory|allocation-size-too-big|calloc-overflow)",
     "memory"),
    (r"ERROR: libFuzzer: fuzz target exited", "exit"),
    (r"ERROR: LeakSanitizer", "leak"),
    (r": runtime error: ", "undefined-behaviour"),
    (r"SUMMARY: AddressSanitizer: ([\w-]+)", r"\1"),
]

# These strike wherever the program happens to be, or show only afterwards, so their stacks tell
# nothing apart.
PLACELESS = {HANG, "memory", "stack-overflow", "uninitialised", "nondeterministic"}

FRAME = re.compile(r"^ +#(\d+) 0x[0-9a-f]+ +(.*)$", re.MULTILINE)
SOURCE_FRAME = re.compile(r"in (\w+) (?:.*/)?([^/]+\.[ch]:\d+)(?::\d+)?$")
LIBRARY_FRAME = re.compile(r"in (__\w+|abort|raise|(plugin_(_|quick_))?[eE]xit|promise_broken) ")


@dataclass(frozen=True)
class Failure:
    kind: str
    place: tuple[str, ...]
    report: str


def same(one: Failure | None, other: Failure | None) -> bool:
    return bool(one and other and (one.kind, one.place) == (other.kind, other.place))


def _kind(report: str) -> str:
    for pattern, kind in KINDS:
        if match := re.search(pattern, report, re.MULTILINE):
            return match.expand(kind).lower()
    return "crash"


def _first_stack(report: str) -> list[str]:
    stack: list[str] = []
    for number, frame in FRAME.findall(report):
        if int(number) < len(stack):
            break
        stack.append(frame)
    return stack


def read(report: str) -> Failure:
    """The place is the innermost lines of source; without symbols, the innermost addresses."""
    kind = _kind(report)
    stack = [] if kind in PLACELESS else _first_stack(report)
    lines = [f"{match[1]} {match[2]}" for frame in stack
             if not LIBRARY_FRAME.match(frame) and (match := SOURCE_FRAME.match(frame))]
    return Failure(kind, tuple(lines[:2] or stack[:10]), report)


def of(outcome: Outcome) -> Failure | None:
    """Of libFuzzer's run of one input. None if it passed."""
    if outcome.status != 0:
        # What libFuzzer says before it runs the input would push the stack out of sight.
        return read(outcome.output.partition("\nRunning: ")[2].partition("\n")[2] or outcome.output)
    if re.search("Executed .* in \\d+ ms$", outcome.output, re.MULTILINE | re.DOTALL):
        return None
    return Failure("exit", (), f"{outcome.output}\nThe process ended in the middle of the job.\n")
