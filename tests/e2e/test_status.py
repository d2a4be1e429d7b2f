"""spoolctl status."""
import json
import os
import signal
import time

import pytest
from client import (GROUP, ODD_NAME, ODD_NAME_SHOWN, as_user, await_reasons, ctl, needs_root,
                    queue_status, reasons, run_jobs, status, write)
from harness import BLOCKS_JOB, SPOOLCTL, SPOOLD, run, wait_until


def counts(queue):
    return [queue[state] for state in ("waiting", "running", "done", "failed")]


def test_it_counts_from_the_folders_without_a_daemon(spool):
    run_jobs(spool, {"puppet/a": b"a", "puppet/b": b"b", "puppet/c": b"fail", "d": BLOCKS_JOB})
    spool.drop("puppet/e", b"e")
    assert status(spool)["daemon"] == {"running": False, "pid": None}
    assert counts(queue_status(spool, "puppet")) == [1, 0, 2, 1]
    assert counts(queue_status(spool, "")) == [0, 0, 1, 0]
    assert reasons(spool, "puppet", "waiting") == {"e": "no_daemon"}
    text = ctl(spool, "status").stdout.decode()
    assert "spoold is not running" in text and "puppet/c:1:1: error: told to fail" in text
    assert ["puppet", "1", "0", "2", "1"] in [line.split() for line in text.splitlines()]


def test_it_tells_why_each_file_waits(spool):
    spool.configure(workers=1, settle="1h")
    spool.start()
    assert status(spool)["daemon"] == {"running": True, "pid": spool.daemon.pid}
    with open(spool.home / "open", "wb") as writer:
        writer.write(b"x")
        writer.flush()
        os.rename(writer.name, spool.root / "in/open")
        await_reasons(spool, "", "waiting", {"open": "writer"})
    ctl(spool, "submit", "--queue", "puppet", write(spool, "a", b"sleep 50000"))
    await_reasons(spool, "puppet", "running", {"a": "claimed"})
    ctl(spool, "submit", "--queue", "puppet", write(spool, "a", b"again"), write(spool, "b", b"b"))
    (spool.root / "in/puppet/c").write_bytes(b"written in place")
    await_reasons(spool, "puppet", "waiting", {"a": "behind", "b": "queued", "c": "settling"})
    assert status(spool)["workers"]["busy"] == 1

    spool.stop(signal.SIGKILL)
    assert reasons(spool, "puppet", "running") == {"a": "interrupted"}
    assert set(reasons(spool, "puppet", "waiting").values()) == {"no_daemon"}
    assert "workers" not in status(spool)


def test_it_tells_what_holds_a_job_up(spool):
    spool.start(wrapper=("prlimit", "--fsize=100000"))
    spool.drop("puppet/big", b"emit 200000")
    wait_until(lambda: any(
        job["reason"] == "postponed" and "File too large" in job["detail"]
        for job in queue_status(spool, "puppet")["files"]["running"]))


def test_it_says_that_the_disk_is_full(spool):
    private = ("unshare", "--map-root-user", "--mount")
    if run(*private, "true").returncode != 0:
        pytest.skip("takes a mount namespace")
    spool.root.mkdir()
    script = """mount -t tmpfs -o size=1m none spool && "$0" --spool spool --once || exit
        "$1" status --spool spool --json; cat /dev/zero > spool/filler
        "$1" status --spool spool --json; "$1" status --spool spool"""
    lines = run(*private, "sh", "-c", script, SPOOLD, SPOOLCTL, cwd=spool.home).stdout.splitlines()
    assert [json.loads(line)["disk_full"] for line in lines[:2]] == [False, True]
    assert lines[3].startswith(b"The disk is full")


def test_it_lists_what_is_left_alone(spool):
    spool.configure("[queue old]\nsolver = puppet\n", ignore="*.skip", settle="0ms")
    spool.once()
    spool.drop("old/a", b"a")
    spool.once()
    spool.configure(ignore="*.skip")
    spool.once()
    for folder in ("notes", "puppet/blocks"):
        (spool.root / "in" / folder).mkdir()
    spool.drop("a.skip", b"")
    spool.drop("a.tmp", b"")
    assert reasons(spool, "", "ignored") == {
        "a.skip": "ignored_name", "notes": "not_a_queue", "old": "not_a_queue"}
    assert reasons(spool, "puppet", "ignored") == {"blocks": "not_a_queue"}
    assert reasons(spool, "", "waiting") == {"a.tmp": "no_daemon"}
    old = queue_status(spool, "old")
    assert (old["served"], old["done"]) == (False, 1)


def test_long_lists_are_cut_unless_all_is_asked_for(spool):
    spool.once()
    for n in range(1005):
        (spool.root / f"in/{n}").touch()
    queue = queue_status(spool, "")
    assert (queue["waiting"], len(queue["files"]["waiting"])) == (1005, 1000)
    assert len(queue_status(spool, "", "--all")["files"]["waiting"]) == 1005
    assert b"and 995 more" in ctl(spool, "status").stdout


def test_the_latest_errors_come_first_even_if_a_consumer_took_them(spool):
    run_jobs(spool, {f"puppet/{n}": b"fail" for n in range(12)})
    run_jobs(spool, {"latest": b"?"})
    spool.outcome("latest").unlink()
    errors = status(spool)["errors"]
    ids = sorted((os.path.basename(name)[:16] for name in spool.files("failed")), reverse=True)
    assert [error["id"] for error in errors] == ids[:10]
    assert errors[0]["name"] == "latest" and errors[0]["message"].startswith("latest: error: ")
    assert all(error["message"].endswith("told to fail") for error in errors[1:])
    spool.once()
    assert status(spool)["errors"][0]["message"] is None


def test_names_and_messages_are_escaped(spool):
    run_jobs(spool, {f"puppet/{ODD_NAME}": b"fail"})
    spool.drop(ODD_NAME, b"")
    assert reasons(spool, "", "waiting") == {ODD_NAME_SHOWN: "no_daemon"}
    assert status(spool)["errors"][0]["message"] == f"{ODD_NAME_SHOWN}:1:1: error: told to fail"
    path = spool.outcome(f"puppet/{ODD_NAME}")
    mark = path.stat().st_mtime_ns
    path.write_bytes(b"\x1b[2J\xff\n")
    os.utime(path, ns=(mark, mark))
    text = ctl(spool, "status").stdout.decode()
    assert "\x1b" not in text and f"puppet/{ODD_NAME_SHOWN}: \\x1b[2J\\xff\n" in text


@pytest.mark.parametrize("damage", [
    b"", b"[1, 2", b"[]", b'{"queues": 3, "daemon": [], "workers": "x", "errors": [null]}',
    b"[" * 100000, "fifo", "link"], ids=lambda damage: repr(damage[:12]))
def test_it_does_without_a_sound_snapshot(spool, damage):
    spool.once()
    snapshot = spool.root / "work/status.json"
    snapshot.unlink()
    if damage == "fifo":
        os.mkfifo(snapshot)
    elif damage == "link":
        snapshot.symlink_to(spool.home / write(spool, "other", b'{"daemon": {"ignore": "*"}}'))
    else:
        snapshot.write_bytes(damage)
    assert ctl(spool, "submit", "--queue", "puppet", write(spool, "a", b"a")).returncode == 0
    assert reasons(spool, "puppet", "waiting") == {"a": "no_daemon"}


@needs_root
def test_a_member_may_look_and_is_told_who_may_retry(spool):
    spool.start(group=GROUP)
    spool.drop("puppet/a", b"fail")
    spool.outcome("puppet/a")
    seen = json.loads(as_user(spool, "status", "--json").stdout)
    assert seen["daemon"]["running"] and "workers" in seen
    assert seen["errors"][0]["message"].endswith("told to fail")
    result = as_user(spool, "retry", "--all")
    assert result.returncode == 2 and b"only root and the daemon's user" in result.stderr
    assert len(spool.files("failed")) == 1


def test_the_environment_names_the_spool_unless_the_flag_does(spool):
    spool.once()
    result = run(SPOOLCTL, "status", "--json", env={**os.environ, "SPOOLD_SPOOL": str(spool.root)})
    assert json.loads(result.stdout)["spool"] == str(spool.root)
    wrong = {**os.environ, "SPOOLD_SPOOL": str(spool.home / "missing")}
    assert ctl(spool, "status", env=wrong).returncode == 0
    result = run(SPOOLCTL, "status", env=wrong)
    assert result.returncode == 2 and b"SPOOLD_SPOOL names it" in result.stderr


def test_it_shows_times_as_the_log_does_in_any_zone(spool):
    run_jobs(spool, {"puppet/a": b"fail"})
    shown = time.strftime("%FT%TZ", time.gmtime(status(spool)["errors"][0]["time"]))
    result = ctl(spool, "status", env={**os.environ, "TZ": "EST5"})
    assert f"  {shown}  puppet/a:" in result.stdout.decode()
    assert time.strptime(spool.log().split()[0], "%Y-%m-%dT%H:%M:%SZ")
