"""spoolctl retry."""
import os

import pytest
from client import ODD_NAME, ODD_NAME_SHOWN, ctl, run_jobs
from harness import wait_until


def test_retry_runs_a_job_again_under_new_settings(spool):
    spool.configure(max_input="2")
    spool.start()
    for count, text in enumerate((b"first", b"second"), 1):
        spool.drop("puppet/a", text)
        wait_until(lambda: len(spool.files("out")) == count)
    spool.configure()
    assert spool.reload()
    assert ctl(spool, "retry", "--all").returncode == 0
    assert wait_until(lambda: (spool.root / "out/puppet/a.out").exists())
    assert spool.result("puppet/a") == b"second"
    [first] = spool.files("failed")
    assert ctl(spool, "retry", first).returncode == 0
    wait_until(lambda: len(spool.files("out")) == 4)
    assert spool.result("puppet/a") == b"first"
    assert ctl(spool, "retry", "--all").stdout == b"Nothing is in failed/.\n"


@pytest.mark.parametrize("friday, state", [
    ("waiting", "is waiting"), ("running", "is running"), ("done", "is done"),
    ("collected", "is done"), ("cleared out", "is done"), ("failed", "has failed")])
def test_all_skips_a_failure_that_a_later_job_has_superseded(spool, friday, state):
    run_jobs(spool, {"puppet/stock.csv": b"fail on Monday"})
    [monday] = spool.files("failed")
    if friday == "waiting":
        spool.drop("puppet/stock.csv", b"Friday")
    elif friday == "running":
        spool.start()
        spool.drop("puppet/stock.csv", b"sleep 50000")
        wait_until(lambda: spool.files("work/jobs"))
    else:
        run_jobs(spool, {"puppet/stock.csv": b"fail on Friday" if friday == "failed" else b"good"})
    if friday in ("collected", "cleared out"):
        area = "out" if friday == "collected" else "done"
        for file in spool.files(area):
            (spool.root / area / file).unlink()

    for flags in (["--dry-run"], []):
        result = ctl(spool, "retry", "--all", *flags)
        assert result.returncode == 0
        assert f"{monday} is skipped: a later job of its name {state}\n" in result.stdout.decode()
    assert spool.files("failed") == [monday]
    if friday == "failed":
        assert (spool.root / "in/puppet/stock.csv").read_bytes() == b"fail on Friday"


def test_neither_an_earlier_job_nor_another_queues_supersedes(spool):
    run_jobs(spool, {"puppet/a": b"solved"})
    run_jobs(spool, {"puppet/a": b"fail", "blocks/b": b"?"})
    run_jobs(spool, {"a": b"puppet", "puppet/b": b"fail"})
    assert b"skipped" not in ctl(spool, "retry", "--all").stdout
    assert spool.files("in") == ["blocks/b", "puppet/a", "puppet/b"]


def test_a_dry_run_changes_nothing(spool):
    run_jobs(spool, {"puppet/a": b"fail"})
    [name] = spool.files("failed")
    before = (spool.root / "failed" / name).stat()
    for word in ("--all", "a"):
        result = ctl(spool, "retry", "--dry-run", word)
        assert (result.returncode, result.stderr) == (0, b"")
        assert result.stdout == b"puppet/a would go back into in/\n"
    assert (spool.root / "failed" / name).stat().st_ctime_ns == before.st_ctime_ns
    assert spool.files("in") == []


@pytest.mark.parametrize("queue, word, back", [
    ("puppet", "--all", ["puppet/a", "puppet/b"]), ("", "--all", ["a"]), ("game", "--all", []),
    ("blocks", "a", ["blocks/a"]), ("blocks", "b", None), ("../failed", "--all", None)])
def test_one_queue(spool, queue, word, back):
    run_jobs(spool, {"a": b"?", "blocks/a": b"?", "puppet/a": b"fail", "puppet/b": b"fail"})
    assert ctl(spool, "retry", "--queue", queue, word).returncode == (2 if back is None else 0)
    assert spool.files("in") == (back or [])


@pytest.mark.parametrize("word, back, data", [
    ("a", "puppet/a", b"fail 2"), ("puppet/a", "puppet/a", b"fail 2"),
    ("{old}", "puppet/a", b"fail 1"), ("puppet/{old}", "puppet/a", b"fail 1"),
    ("spool/failed/puppet/{old}", "puppet/a", b"fail 1"), ("spool/failed/{plain}", "b", b"?"),
    ("b", "b", b"?"), ("puppet/b", "puppet/b", b"fail b"),
    (ODD_NAME, ODD_NAME, b"odd"), (ODD_NAME_SHOWN, ODD_NAME, b"odd"),
], ids=ascii)
def test_retry_takes_the_names_that_users_see(spool, word, back, data):
    run_jobs(spool, {"puppet/a": b"fail 1", "b": b"?"})
    plain, old = (os.path.basename(name) for name in spool.files("failed"))
    run_jobs(spool, {"puppet/a": b"fail 2", "puppet/b": b"fail b", ODD_NAME: b"odd"})
    result = ctl(spool, "retry", word.format(old=old, plain=plain))
    assert result.returncode == 0 and b"\x1b" not in result.stdout
    assert spool.files("in") == [back] and (spool.root / "in" / back).read_bytes() == data
    assert len(spool.files("failed")) == 4


def test_retry_says_what_it_cannot_do_and_loses_nothing(spool):
    run_jobs(spool, {"puppet/a": b"fail", "blocks/a": b"?", "puppet/b": b"fail", "c.x": b"?"})
    spool.configure(ignore="*.x")
    spool.once()
    spool.drop("puppet/b", b"waiting")
    for word, cause in [("a", b"several queues"), ("nothing", b"no input of that name"),
                        ("game/a", b"no input of that name"), ("b", b"still waiting"),
                        ("c.x", b"'ignore'")]:
        result = ctl(spool, "retry", word)
        assert result.returncode == 2 and cause in result.stderr
    assert ctl(spool, "retry").returncode == ctl(spool, "retry", "--all", "a").returncode == 2
    assert len(spool.files("failed")) == 4
    assert (spool.root / "in/puppet/b").read_bytes() == b"waiting"


def test_retry_follows_no_link(spool):
    run_jobs(spool, {"puppet/a": b"fail"})
    (spool.home / "outside").mkdir()
    (spool.root / "in/puppet").rmdir()
    (spool.root / "in/puppet").symlink_to(spool.home / "outside")
    assert ctl(spool, "retry", "--all").returncode == 2
    assert os.listdir(spool.home / "outside") == [] and len(spool.files("failed")) == 1
