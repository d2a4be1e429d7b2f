"""The daemon's snapshot, and the metrics that are made from it."""
import json
import os
import re
import shutil
import signal
import time

import pytest
from client import await_reasons, queue_status, run_jobs
from harness import SOURCE, run, wait_until


def samples(path):
    lines = (line.rsplit(" ", 1) for line in path.read_text().splitlines() if line[0] != "#")
    return {name[len("spoold_"):]: float(value) for name, value in lines}


def metrics(spool):
    return samples(spool.root / "work/metrics.prom")


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")
def test_promtool_accepts_them(spool):
    run_jobs(spool, {"puppet/a": b"a", "b": b"?"})
    text = (spool.root / "work/metrics.prom").read_bytes()
    result = run("promtool", "check", "metrics", stdin=text)
    assert (result.returncode, result.stdout + result.stderr) == (0, b"")
    assert run("promtool", "check", "metrics", stdin=text.replace(b"_total", b"")).returncode != 0


def test_the_manual_names_them_all(spool):
    spool.once()
    written = re.findall(r"^# TYPE (\w+)", (spool.root / "work/metrics.prom").read_text(), re.M)
    manual = (SOURCE / "docs/operating.md").read_text()
    assert written and [name for name in written if f"`{name}`" not in manual] == []


def test_they_are_current_when_once_ends(spool):
    spool.configure("[queue q]\nsolver = puppet\ntimeout = 100ms\n", settle="0ms")
    spool.once()
    for name, data in {"puppet/a": b"a", "puppet/b": b"sleep 150", "puppet/c": b"fail",
                       "q/d": b"sleep 50000", "e": b"?"}.items():
        spool.drop(name, data)
    spool.once()
    found = metrics(spool)
    assert {name: value for name, value in found.items() if "jobs_total" in name and value} == {
        'jobs_total{queue="puppet",outcome="solved"}': 2,
        'jobs_total{queue="puppet",outcome="bad_input"}': 1,
        'jobs_total{queue="q",outcome="timed_out"}': 1,
        'jobs_total{queue="",outcome="refused"}': 1}
    assert found['job_duration_seconds_count{queue="puppet"}'] == 3
    assert found['job_duration_seconds_bucket{queue="puppet",le="+Inf"}'] == 3
    assert found['job_duration_seconds_bucket{queue="puppet",le="0.1"}'] <= 2
    assert found['job_duration_seconds_sum{queue="puppet"}'] >= 0.15
    assert found['job_duration_seconds_sum{queue="q"}'] >= 0.09
    assert (found["worker_restarts_total"], found["up"]) == (1, 0)


def test_they_follow_a_backlog_without_a_rescan(spool):
    spool.configure(workers=1, rescan="1h")
    spool.start()
    assert metrics(spool)["up"] == 1
    began = time.time()
    spool.drop("puppet/a", b"sleep 50000")
    await_reasons(spool, "puppet", "running", {"a": "claimed"})
    (spool.home / "old").write_bytes(b"x")
    os.utime(spool.home / "old", (1, 1))
    (spool.home / "old").rename(spool.root / "in/puppet/old")
    gauges = ('backlog_files{queue="puppet"}', 'running_jobs{queue="puppet"}', "workers_busy")
    wait_until(lambda: all(metrics(spool)[name] == 1 for name in gauges))
    found = metrics(spool)
    assert 0 < found['oldest_job_age_seconds{queue="puppet"}'] < time.time() - began + 1
    assert found['oldest_job_age_seconds{queue="blocks"}'] == 0


def test_an_idle_daemon_writes_nothing(spool):
    spool.configure(rescan="20ms")
    spool.start()
    spool.drop("puppet/a", b"a")
    wait_until(lambda: metrics(spool)['jobs_total{queue="puppet",outcome="solved"}'] == 1
               and metrics(spool)['running_jobs{queue="puppet"}'] == 0)
    path = spool.root / "work/metrics.prom"
    before = path.stat().st_mtime_ns
    time.sleep(2.5)
    assert path.stat().st_mtime_ns == before
    queues = re.findall(r'backlog_files{queue="(.*)"}', path.read_text())
    assert queues == sorted(queues)


def test_the_snapshot_does_not_grow_with_the_backlog(spool):
    spool.configure(settle="1h")
    spool.start()
    for n in range(3000):
        (spool.root / f"in/puppet/{n:0200}").touch()
    wait_until(lambda: metrics(spool)['backlog_files{queue="puppet"}'] == 3000)
    assert (spool.root / "work/status.json").stat().st_size < 50000
    told = [file["reason"] for file in queue_status(spool, "puppet")["files"]["waiting"]]
    assert "queued" not in told


def test_a_file_elsewhere_is_readable_by_all_and_follows_a_reload(spool):
    spool.start()
    assert (spool.root / "work/metrics.prom").stat().st_mode & 0o777 == 0o640
    path, victim = spool.home / "spoold.prom", spool.home / "victim"
    victim.write_text("kept")
    (spool.home / "spoold.prom.new").symlink_to(victim)
    spool.configure(metrics="spoold.prom")
    assert spool.reload()
    wait_until(path.exists)
    assert path.stat().st_mode & 0o777 == 0o644 and samples(path)["up"] == 1
    assert victim.read_text() == "kept"
    spool.stop()
    assert samples(path)["up"] == 0


def test_a_failure_to_write_is_told_once_and_mends_itself(spool):
    spool.configure(metrics=spool.home / "later/spoold.prom", rescan="50ms")
    spool.start()
    spool.drop("puppet/a", b"a")
    assert spool.result("puppet/a") == b"a"
    wait_until(lambda: status_says_solved(spool))
    (spool.home / "later").mkdir()
    wait_until((spool.home / "later/spoold.prom").exists)
    assert spool.log().count("cannot write") == 1


def status_says_solved(spool):
    queues = json.loads((spool.root / "work/status.json").read_text())["queues"]
    return any(queue["outcomes"]["solved"] for queue in queues)


def test_a_write_that_is_cut_short_leaves_the_old_files_whole(spool):
    spool.configure(settle="0ms")
    spool.once()
    before = {name: (spool.root / "work" / name).read_bytes() for name in spool.files("work")}
    spool.drop("puppet/a", b"a")
    run("prlimit", "--fsize=1000", spool.program, "--config", spool.config, "--once")
    assert spool.result("puppet/a") == b"a"
    assert {name: (spool.root / "work" / name).read_bytes()
            for name in spool.files("work") if not name.startswith(("last-id.", "history/"))
            } == before


def test_a_withdrawn_file_leaves_the_backlog_while_the_workers_are_busy(spool):
    spool.configure(workers=1, rescan="50ms")
    spool.start()
    spool.drop("puppet/long", b"sleep 1000000")
    wait_until(lambda: spool.files("work/jobs"))
    for name in ("kept", "removed", "moved"):
        spool.drop(f"puppet/{name}", b"text")
    wait_until(lambda: metrics(spool)['backlog_files{queue="puppet"}'] == 3)
    (spool.root / "in/puppet/removed").unlink()
    (spool.root / "in/puppet/moved").rename(spool.home / "moved")
    wait_until(lambda: metrics(spool)['backlog_files{queue="puppet"}'] == 1, patience=30)


def last_success(spool, queue="puppet"):
    return metrics(spool)[f'last_success_timestamp_seconds{{queue="{queue}"}}']


def test_the_last_success_outlasts_a_restart_and_the_clearing_of_done(spool):
    began = int(time.time())
    run_jobs(spool, {"puppet/a": b"a", "blocks/b": b"?"})
    first = last_success(spool)
    assert began <= first <= time.time() and last_success(spool, "blocks") == 0
    wait_until(lambda: time.time() > first + 1.1)
    (spool.root / "done" / spool.files("done")[0]).unlink()
    run_jobs(spool, {"puppet/c": b"fail"})
    assert last_success(spool) == first
    run_jobs(spool, {"puppet/d": b"d"})
    assert last_success(spool) > first


@pytest.mark.parametrize("end, expected", [("stop", 0), ("kill", 1700000002), ("loss", 1700000002)])
def test_done_is_read_for_the_last_success_unless_the_daemon_stopped_cleanly(spool, end, expected):
    spool.start()
    spool.stop(signal.SIGKILL if end == "kill" else signal.SIGTERM)
    if end == "loss":
        (spool.root / "work/status.json").write_bytes(b"")
    for second in (1700000001, 1700000002, 1700000000):
        (spool.root / f"done/puppet/{second}000000.a").touch()
    spool.once()
    assert (last_success(spool), last_success(spool, "")) == (expected, 0)


def test_the_last_success_may_lie_in_a_sub_folder(spool):
    spool.configure("[queue puppet]\nrecursive = yes\n")
    spool.start()
    spool.stop(signal.SIGKILL)
    (spool.root / "done/puppet/north").mkdir()
    (spool.root / "done/puppet/north/1700000002000000.a").touch()
    os.utime(spool.root / "done/puppet", (0, 0))
    spool.once()
    assert last_success(spool) == 1700000002


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")
def test_promtool_accepts_the_manuals_alert_rule(tmp_path):
    [rule] = re.findall(r"^```yaml\n(.*?)^```", (SOURCE / "docs/operating.md").read_text(),
                        re.M | re.S)
    (tmp_path / "rules.yml").write_text(rule)
    assert b"SUCCESS: 1 rules" in run("promtool", "check", "rules", tmp_path / "rules.yml").stdout
