"""kill -9 at every step and at random, and a clean stop: nothing is lost, doubled or torn."""
import itertools
import random
import signal
from pathlib import Path

import pytest
from faults import CHANGES, acts, faulty, nth
from harness import wait_until
from ledger import LONG, Ledger
from scenes import SCENES, empty, few, many


def has_ended(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(") ", 1)[1].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


@pytest.mark.parametrize("scene", SCENES)
def test_kill_at_every_step(quick_spool, scene):
    spool, killed_at = quick_spool, set()
    for step in itertools.count(1, 1 if LONG or scene is few else 11):
        ledger, rules = scene(spool)
        status = spool.once(env=faulty(*rules, nth(step, "kill", CHANGES, f"{spool.root}*")))
        killed_at.update(call for call, _ in acts(spool, "kill"))
        ledger.check_visible()
        if step % 2 == 0 and scene is not few:
            ledger.consume()
        ledger.finish()
        if status != -signal.SIGKILL:
            break
    print(f"{scene.__name__}: killed at steps up to {step - 1}, in {sorted(killed_at)}")
    assert killed_at and (scene is not few or {"write", "fsync", "renameat2"} <= killed_at)


def test_kill_at_the_shared_sync(quick_spool):
    """The sweep cannot choose how the jobs fall into groups; this insists on a large one."""
    spool = quick_spool
    for _ in range(20):
        ledger, rules = many(spool)
        spool.once(env=faulty(*rules, nth(1, "kill", ("syncfs",), "*")))
        ledger.finish()
        if acts(spool, "kill"):
            return
    pytest.fail("no group was large enough for syncfs")


def test_random_kills_under_load_with_a_consumer(spool):
    chance, kills, interrupted, jobs = random.Random(1), 1000 if LONG else 20, 0, 0
    for _ in range(kills // 20):
        ledger = empty(spool)
        for _ in range(20):
            ledger.drop_mixture(max(0, 100 - len(spool.files("in"))))
            spool.start()
            ledger.await_progress(chance, ledger.consume)
            workers = spool.workers()
            spool.stop(signal.SIGKILL)
            wait_until(lambda: all(map(has_ended, workers)), "the workers to end")
            interrupted += bool(spool.files("work/jobs"))
        ledger.finish()
        jobs += ledger.count
    print(f"{kills} kills, {interrupted} of them with jobs under way; {jobs} jobs")
    assert interrupted > 0


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_stop_during_a_long_job(spool, how):
    """The job would outlast the harness's patience. A shorter timeout shows that it runs again."""
    spool.configure(timeout="1h")
    spool.start()
    spool.drop("puppet/long", b"spin 3000000")
    wait_until(lambda: spool.files("work/jobs") and spool.workers(), "the job to start")
    workers = spool.workers()
    spool.stop(how)
    wait_until(lambda: all(map(has_ended, workers)), "the workers to end")
    assert spool.files("out") == []

    spool.configure(timeout="50ms")
    assert spool.once() == 1
    assert "timed out" in spool.error("puppet/long")


def test_a_job_that_is_cut_short_again_and_again_holds_up_no_other(quick_spool):
    spool, ledger = quick_spool, Ledger(quick_spool)
    spool.configure(workers=2)
    for attempt in range(3):
        spool.start()
        if attempt == 0:
            spool.drop("puppet/long", b"sleep 3000000")
        ledger.drop(f"puppet/other{attempt}", b"echo")
        spool.result(f"puppet/other{attempt}")
        spool.stop(signal.SIGKILL)
    [left] = spool.files("work/jobs")
    (spool.root / "work/jobs" / left).rename(spool.home / "withdrawn")
    ledger.finish()
