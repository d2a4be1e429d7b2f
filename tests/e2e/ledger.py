"""The judge of "exactly once": it knows what was dropped, and accounts for every file."""
import os
import re
import subprocess
import time
from collections import defaultdict

from harness import BLOCKS_JOB, BLOCKS_RESULT, PATIENCE

# The long versions of the tests. docs/guarantees.md has the command.
LONG = os.environ.get("SPOOLD_LONG") == "1"

OUTCOME = re.compile(r"(.*?)(?:\.\d{16})?\.(out|err)", re.DOTALL)
INPUT = re.compile(r"(.*/)?\d{16}\.(.*)", re.DOTALL)


def sync(path):
    descriptor = os.open(path, os.O_RDONLY)
    os.fsync(descriptor)
    os.close(descriptor)


def answers(data, ending, content):
    """Whether this is the whole outcome of an input for the puppet, or of BLOCKS_JOB."""
    if data.startswith(b"fail"):
        return ending == "err" and b"told to fail" in content and content.endswith(b"^\n")
    if data.startswith(b"whoami"):
        return ending == "out" and bool(re.fullmatch(rb"1 \d+ \d+\n", content))
    return ending == "out" and content == (BLOCKS_RESULT if data == BLOCKS_JOB else data)


class Ledger:
    def __init__(self, spool):
        self.spool = spool
        self.dropped = defaultdict(list)  # Name: its inputs, oldest first.
        self.taken = []                   # What the consumer removed, as (file, content).
        self.count = 0

    def drop(self, name, data):
        self.dropped[name].append(data)
        (self.spool.root / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        self.spool.drop(name, data)

    def drop_mixture(self, count):
        """Jobs of every kind, by turns. A second run of "whoami" would give another result."""
        kinds = [("puppet/", b"whoami %d"), ("puppet/", b"fail %d"),
                 ("puppet/", b"%d" + b" large" * 12000), ("", b"puppet %d")]
        for number in range(self.count, self.count + count):
            queue, data = kinds[number % len(kinds)]
            self.drop(f"{queue}job{number}", data % number)
        self.count += count

    def visible(self):
        return {file: (self.spool.root / "out" / file).read_bytes()
                for file in self.spool.files("out")}

    def filed(self):
        """(Name, ending that its outcome must have): its inputs, oldest first."""
        found = defaultdict(list)
        for area, ending in (("done", "out"), ("failed", "err")):
            for file in self.spool.files(area):
                queue, name = INPUT.fullmatch(file).groups("")
                found[queue + name, ending].append((self.spool.root / area / file).read_bytes())
        return found

    def consume(self, whole=False):
        """Removes the outcomes that are there, and makes that last: if `whole`, by syncfs."""
        outcomes = self.visible()
        for file, content in outcomes.items():
            self.taken.append((file, content))
            (self.spool.root / "out" / file).unlink()
        for folder in {os.path.dirname(file) for file in outcomes}:
            sync(self.spool.root / "out" / folder)
        if whole and outcomes:
            subprocess.run(["sync", "--file-system", self.spool.root], check=True)

    def await_progress(self, chance, meanwhile):
        """Until a random share of in/ has been claimed, and a moment more, at any speed."""
        inbox = self.spool.root / "in/puppet"
        goal = chance.randint(0, len(os.listdir(inbox)))
        deadline = time.monotonic() + PATIENCE
        while len(os.listdir(inbox)) > goal:
            assert time.monotonic() < deadline, "the daemon makes no progress"
            meanwhile()
        time.sleep(chance.uniform(0, 0.005))

    def check_visible(self):
        """What holds at any instant: each outcome is whole, and its input is filed and whole."""
        outcomes, filed = self.visible(), self.filed()
        for file, content in outcomes.items():
            name, ending = OUTCOME.fullmatch(file).groups()
            inputs = [data for data in self.dropped[name] if answers(data, ending, content)]
            assert inputs, f"torn outcome: {file} holds {content[:80]}"
            assert any(data in filed[name, ending] for data in inputs), \
                f"input not in place: {file}"
        return outcomes

    def check_final(self):
        """What holds when all work is done: one outcome and one filed input for each drop."""
        assert self.spool.files("in") == self.spool.files("work/jobs") == []
        outcomes, filed = defaultdict(list), self.filed()
        # Those set aside sort by their ids, and before the latest.
        for file, content in self.taken + sorted(self.visible().items()):
            name, ending = OUTCOME.fullmatch(file).groups()
            outcomes[name].append((ending, content))
        assert outcomes.keys() == self.dropped.keys(), "lost or invented"
        for name, inputs in self.dropped.items():
            assert len(outcomes[name]) == len(inputs), f"lost or doubled: {name}"
            for data, (ending, content) in zip(inputs, outcomes[name]):
                assert answers(data, ending, content), f"torn outcome: {name} has {content[:80]}"
                assert filed[name, ending].pop(0) == data, f"input not in place: {name}"
        assert not any(filed.values()), "an input was filed twice"

    def finish(self):
        """Lets a daemon with no faults do what is left. Nothing seen before may change."""
        seen = self.check_visible()
        assert self.spool.once() in (0, 1), self.spool.log()[-2000:]
        self.check_kept(seen)
        self.check_final()

    def check_kept(self, seen):
        now = set(self.visible().values())
        for file, content in seen.items():
            assert content in now, f"a result that was seen has changed: {file}"
