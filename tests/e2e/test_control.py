"""Priorities, a queue's workers, pauses, cancels, and backups."""
import json
import os
import shutil
import signal
import subprocess

import pytest
from client import (GROUP, as_user, await_reasons, ctl, history, needs_root, queue_status, run_jobs,
                    succeed)
from cluster import needs_nats
from harness import BLOCKS_JOB, BLOCKS_RESULT, PATIENCE, plugin_folder, wait_until

FOR_EVER = b"sleep 600000"


def queue(name, **keys):
    return f"[queue {name}]\nsolver = puppet\n" + "".join(f"{k} = {v}\n" for k, v in keys.items())


def await_busy(spool, count):
    wait_until(lambda: f"Workers: {count} of" in succeed(spool, "status"), f"{count} busy workers")


def await_resumed_and_busy(spool):
    """Both in one snapshot, so that the busy worker is not that of a job from before."""
    def holds():
        told = json.loads((spool.root / "work/status.json").read_text())
        return told["workers"]["busy"] and not any(queue["paused"] for queue in told["queues"])
    wait_until(holds)


def let_another_queue_work(spool):
    """By the time that this is over, a job that was free to start has started."""
    for _ in range(2):
        spool.drop("blocks/witness", BLOCKS_JOB)
        assert spool.result("blocks/witness") == BLOCKS_RESULT
        spool.outcome("blocks/witness").unlink()


def inputs(spool, area):
    return sorted(name.partition(".")[2] for name in spool.files(area))


@pytest.mark.parametrize("job", [b"whoami", b"slowly 70"])
def test_a_higher_priority_goes_first(quick_spool, job):
    spool = quick_spool
    spool.configure(queue("low", priority=-1) + queue("high", priority=5), workers=1)
    spool.once()
    for name in ("low", "puppet", "high"):
        for number in range(5):
            spool.drop(f"{name}/{number}", job)
    assert spool.once() == 0
    # Results may be published together, in any order. Each says when it was computed.
    times = {name: int(spool.result(name.removesuffix(".out")).split()[-1])
             for name in spool.files("out")}
    order = [name.split("/")[0] for name in sorted(times, key=times.get)]
    assert order == ["high"] * 5 + ["puppet"] * 5 + ["low"] * 5


def test_workers_limits_a_queue_together_with_its_routed_files(spool):
    spool.configure("[queue puppet]\nworkers = 2\n", workers=5)
    spool.start()
    for number in range(3):
        spool.drop(f"puppet/{number}", FOR_EVER)
        spool.drop(f"routed{number}", b"puppet " + FOR_EVER)
    await_busy(spool, 2)
    let_another_queue_work(spool)
    await_busy(spool, 2)


@needs_nats
def test_workers_counts_remote_jobs_and_cancel_ends_one(cluster):
    spool = cluster.spool(sections=queue("few", workers=2))
    cluster.machine(workers=4)
    spool.await_log("has joined")
    spool.drop_all({f"few/{number}": FOR_EVER for number in range(4)})
    wait_until(lambda: [machine["busy"] for machine in spool.status()["machines"]] == [2])
    assert spool.status()["broker"]["in_flight"] == 2
    succeed(spool, "cancel", *(f"few/{number}" for number in range(4)))
    assert all("cancelled" in spool.error(f"few/{number}") for number in range(4))
    wait_until(lambda: [machine["busy"] for machine in spool.status()["machines"]] == [0])


def test_a_pause_holds_its_queue_and_routed_files_across_a_restart(spool):
    spool.start()
    succeed(spool, "pause", "puppet")
    spool.drop("puppet/a", b"a")
    spool.drop("routed", b"puppet")
    for _ in range(2):
        await_reasons(spool, "puppet", "waiting", {"a": "paused"})
        await_reasons(spool, "", "waiting", {"routed": "paused"})
        let_another_queue_work(spool)
        assert spool.files("in") == ["puppet/a", "routed"]
        spool.stop(signal.SIGKILL)
        spool.start()
    assert queue_status(spool, "puppet")["paused"] and succeed(spool, "status", "--check") == ""
    metrics = spool.root / "work/metrics.prom"
    wait_until(lambda: 'spoold_queue_paused{queue="puppet"} 1' in metrics.read_text())
    succeed(spool, "resume", "puppet")
    assert (spool.result("puppet/a"), spool.result("routed")) == (b"a", b"puppet")


def test_pause_and_resume_need_no_daemon(spool):
    spool.once()
    shutil.rmtree(spool.root / "work/control")  # As the first release leaves a spool.
    succeed(spool, "pause", "--all", "--wait")
    spool.drop("puppet/a", b"a")
    spool.drop("blocks/b", BLOCKS_JOB)
    spool.drop("unknown", b"?")
    assert spool.once() == 0 and spool.files("out") == []
    succeed(spool, "resume", "blocks")
    assert spool.once() == 0 and spool.files("out") == ["blocks/b.out"]
    succeed(spool, "resume", "--all")
    assert spool.once() == 1 and spool.files("in") == spool.files("work/control") == []


def test_a_pause_takes_back_the_jobs_that_are_claimed_and_not_started(spool):
    spool.configure(workers=1)
    spool.start()
    for number in range(20):  # The queue now counts as quick, and claims ahead.
        spool.drop(f"puppet/quick{number}", b"")
        spool.result(f"puppet/quick{number}")
    succeed(spool, "pause", "puppet")
    spool.drop("puppet/slow", FOR_EVER)
    os.utime(spool.root / "in/puppet/slow", (1, 1))
    for number in range(10):
        spool.drop(f"puppet/{number}", b"x")
    let_another_queue_work(spool)
    metrics = spool.root / "work/metrics.prom"
    wait_until(lambda: 'spoold_queue_paused{queue="puppet"} 1' in metrics.read_text())
    succeed(spool, "resume", "puppet")
    await_resumed_and_busy(spool)

    waited = ctl(spool, "pause", "puppet", "--wait", "--timeout", "200ms")
    assert waited.returncode == 2 and b"still under way" in waited.stderr
    succeed(spool, "cancel", "puppet/slow")
    succeed(spool, "pause", "puppet", "--wait")
    ahead = inputs(spool, "work/jobs")
    if not ahead:
        pytest.skip("on a machine this busy no job is quick, so none is claimed ahead")
    await_reasons(spool, "puppet", "running", dict.fromkeys(ahead, "paused"))
    spool.configure("[queue puppet]\nprefix = new\n", workers=1)
    assert spool.reload()
    succeed(spool, "resume", "--all")
    assert all(spool.result(f"puppet/{number}") == b"newx" for number in range(10))


def test_cancel_ends_a_running_job_and_spares_the_next_of_its_name(spool):
    spool.start()
    spool.drop("puppet/a", FOR_EVER)
    await_busy(spool, 1)
    spool.drop("puppet/a", b"next")
    assert succeed(spool, "cancel", "puppet/a") == "puppet/a is cancelled\n"
    wait_until((spool.root / "out/puppet/a.out").exists)
    assert [record["outcome"] for record in history(spool)] == ["cancelled", "solved"]
    first = history(spool)[0]
    assert "cancelled" in (spool.root / first["result"]).read_text()
    assert (spool.root / first["input"]).read_bytes() == FOR_EVER
    await_busy(spool, 0)
    assert spool.files("work/control") == []


@pytest.mark.parametrize("name", ["puppet/a", "a"])
@pytest.mark.parametrize("paused", [False, True])
def test_cancel_ends_a_waiting_file_and_retry_runs_it(spool, name, paused):
    spool.configure(settle="0ms" if paused else "1h")
    spool.start()
    if paused:
        succeed(spool, "pause", "--all")
    spool.drop(name, b"puppet")
    succeed(spool, "cancel", name)
    assert "cancelled" in spool.error(name) and inputs(spool, "failed") == ["a"]
    succeed(spool, "resume", "--all")
    succeed(spool, "retry", name)
    wait_until((spool.root / f"out/{name}.out").exists)


def test_a_cancel_outlasts_the_daemon_and_fits_only_its_own_job(spool):
    spool.start()
    spool.drop("puppet/running", FOR_EVER)
    await_busy(spool, 1)
    spool.stop(signal.SIGKILL)
    spool.drop("puppet/waiting", b"1")
    spool.drop("puppet/replaced", b"1")
    told = succeed(spool, "cancel", "puppet/running", "puppet/waiting", "puppet/replaced")
    assert told.count("when a daemon starts") == 3
    spool.drop("puppet/replaced", b"2")
    assert spool.once() == 1
    assert spool.files("out") == ["puppet/replaced.out", "puppet/running.err", "puppet/waiting.err"]
    assert len(history(spool)) == 3 and spool.files("work/control") == []


@pytest.mark.parametrize("arguments, message", [
    (["cancel", "puppet/none"], b"no job of that name"),
    (["cancel", "puppet/../../work/lock"], b"no job of that name"),
    (["pause", "pupet"], b"unknown queue 'pupet'"),
    (["pause"], b"give queues, or --all"),
    (["resume", "--all", "puppet"], b"--all takes no names")])
def test_a_mistake_is_named(spool, arguments, message):
    spool.once()
    result = ctl(spool, *arguments)
    assert result.returncode == 2 and message in result.stderr
    assert spool.files("work/control") == []


@pytest.mark.parametrize("name", ["marked/x.done", "marked/.git/x", "puppet/sub/x"])
def test_a_file_that_is_no_job_cannot_be_cancelled(spool, name):
    spool.configure(queue("marked", marker=".done", recursive="yes"))
    spool.once()
    (spool.root / "in" / name).parent.mkdir(exist_ok=True)
    spool.drop(name, b"")
    result = ctl(spool, "cancel", name)
    assert result.returncode == 2 and b"no job of that name" in result.stderr


@needs_root
def test_a_member_of_the_group_may_read_the_history_and_not_control(spool):
    spool.start(group=GROUP)
    spool.drop("puppet/a", b"a")
    spool.result("puppet/a")
    for arguments in (["pause", "--all"], ["resume", "--all"], ["cancel", "puppet/a"]):
        result = as_user(spool, *arguments)
        assert result.returncode == 2 and b"only root and the daemon's user" in result.stderr
    assert b"solved  puppet/a" in as_user(spool, "log").stdout


def test_a_busy_spool_is_backed_up_and_restored_exactly(quick_spool):
    spool = quick_spool
    spool.once()
    names = [f"puppet/{number}" for number in range(1500)]
    for name in names[1:]:
        spool.drop(name, b"sleep 2")
    spool.start()
    wait_until(lambda: spool.files("out"))
    succeed(spool, "pause", "--all", "--wait")
    spool.drop(names[0], b"comes during the pause")
    # The status files go on changing, for which tar exits with 1.
    archive = spool.home / "backup.tar"
    assert subprocess.run(["tar", "-C", spool.root, "-cf", archive, "."]).returncode <= 1
    succeed(spool, "resume", "--all")
    spool.stop()

    shutil.rmtree(spool.root)
    spool.root.mkdir()
    subprocess.run(["tar", "-C", spool.root, "-xpf", archive], check=True)
    succeed(spool, "resume", "--all")
    assert spool.once() == 0
    assert spool.files("out") == sorted(f"{name}.out" for name in names)
    assert len(spool.files("done")) == len(history(spool)) == len(names)


@pytest.mark.parametrize("lost", [None, "done", "work/history"])
def test_a_restore_by_tar_keeps_results_paired_with_their_inputs(spool, lost):
    for data in (b"one", b"two", b"fail"):
        run_jobs(spool, {"puppet/a": data, "puppet/b": data[::-1]})
    expected = {record["id"]: (spool.root / record["result"]).read_bytes()
                for record in history(spool)}
    subprocess.run("tar -cf all.tar spool && rm -r spool && tar -xpf all.tar", shell=True,
                   cwd=spool.home, check=True, timeout=PATIENCE)
    if lost:
        shutil.rmtree(spool.root / lost)
    run_jobs(spool, {"puppet/a": b"new", "puppet/b": b"new"})
    assert {path.name.split(".")[1]: path.read_bytes()
            for path in (spool.root / "out/puppet").glob("*.*.*")} == expected


def test_cancel_needs_no_marker_and_leaves_none_behind(spool):
    spool.configure(queue("feed", marker=".sha256", recursive="yes"))
    spool.start()
    (spool.root / "in/feed/north").mkdir()
    for name in ("alone", "wrong", "wrong.sha256"):
        spool.drop(f"feed/north/{name}", b"0" * 64)
    succeed(spool, "cancel", "feed/north/alone", "feed/north/wrong")
    assert spool.files("in") == []
    assert spool.files("out") == ["feed/north/alone.err", "feed/north/wrong.err"]


def test_a_chain_waits_at_a_paused_step_and_each_step_is_a_record(spool):
    spool.configure(queue("first", recursive="yes", next="second", prefix="1", marker=".done",
                          keep="1s") + queue("second", prefix="2", output="{stem}.json"))
    spool.start()
    succeed(spool, "pause", "second")
    (spool.root / "in/first/north").mkdir()
    spool.drop("first/north/x.csv", b"x")
    spool.drop("first/north/x.csv.done", b"")
    await_reasons(spool, "second", "running", {"north/x.csv": "paused"})
    wait_until(lambda: spool.files("done") == [])
    spool.configure(queue("first", recursive="yes", next="second", prefix="1")
                    + queue("second", prefix="2", output="{stem}.json"))
    assert spool.reload()
    succeed(spool, "resume", "--all")
    spool.drop("first/north/y.csv", b"y")
    wait_until((spool.root / "out/second/north/y.json").exists)
    steps = {record["queue"]: record for record in history(spool, "north/y.csv")}
    assert steps["first"]["result"] == steps["second"]["input"]
    assert (spool.root / steps["second"]["result"]).read_bytes() == b"21y"
    wait_until((spool.root / "out/second/north/x.json").exists)
    assert (spool.root / "out/second/north/x.json").read_bytes() == b"21x"


def test_a_cancel_in_a_sub_folder_outlasts_a_broken_plugin(spool):
    plugins = shutil.copytree(plugin_folder("puppet"), spool.home / "plugins")
    spool.configure(queue("feed", recursive="yes"), plugins=plugins)
    spool.once()
    (spool.root / "in/feed/north").mkdir()
    spool.drop("feed/north/a", b"a")
    succeed(spool, "cancel", "feed/north/a")
    (plugins / "puppet.so").write_bytes(b"broken")
    spool.once()
    assert spool.files("in") == ["feed/north/a"]
    shutil.copy(plugin_folder("puppet") / "puppet.so", plugins)
    spool.once()
    assert "cancelled" in spool.error("feed/north/a")
    assert spool.files("in") == spool.files("work/control") == []
