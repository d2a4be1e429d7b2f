"""Small sets of jobs that between them take the daemon through every step that it has."""
import shutil

from faults import RENAMES, SYNCS, faulty, nth
from ledger import Ledger


def empty(spool, **settings):
    shutil.rmtree(spool.root, ignore_errors=True)
    spool.log_file.unlink(missing_ok=True)
    spool.configure(settle="0ms", **settings)
    return Ledger(spool)


def prepared(spool, **settings):
    """Empty too, but with its folders made. They are kept from the last time, if there was one."""
    spool.configure(settle="0ms", **settings)
    if not (spool.root / "work/format").exists():
        assert spool.once() == 0
    for area in ("in", "out", "done", "failed", "work/jobs"):
        for file in spool.files(area):
            (spool.root / area / file).unlink()
    spool.log_file.unlink(missing_ok=True)
    return Ledger(spool)


def new(spool):
    """One job, in a spool that has yet to be made."""
    ledger = empty(spool)
    ledger.drop_mixture(1)
    return ledger, []


def few(spool):
    """Jobs that are synced one by one. One's name has had a result before."""
    ledger = prepared(spool, workers=1)
    earlier = spool.root / "done/puppet/1000000000000000.again"
    for path in (earlier, spool.root / "out/puppet/again.out"):
        path.write_bytes(b"earlier")
    ledger.dropped["puppet/again"].append(b"earlier")
    ledger.drop("puppet/again", b"later")
    ledger.drop_mixture(3)
    return ledger, []


def many(spool):
    """Jobs that gather behind a slow first sync, and then share a syncfs."""
    ledger = prepared(spool, workers=2)
    ledger.drop_mixture(11)
    return ledger, [nth(1, "delay", SYNCS, f"{spool.root}/work/jobs/*", 100)]


def left_over(spool, step):
    """What a daemon leaves that is killed as it is about to rename a file matching `step`."""
    ledger, rules = many(spool)
    kill = nth(5, "kill", RENAMES, f"{spool.root}/work/jobs/{step}")
    spool.once(env=faulty(*rules, kill))
    assert spool.files("work/jobs")
    spool.log_file.unlink()
    return ledger, []


def uncommitted(spool):
    return left_over(spool, "*[0-9].job*")


def unpublished(spool):
    return left_over(spool, "*[0-9]+job*")


SCENES = [new, few, many, uncommitted, unpublished]
