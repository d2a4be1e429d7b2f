"""One queue's trouble is never another's, and a broken plugin fails no job."""
import errno
import os
import shutil
from pathlib import Path

import pytest
from client import await_reasons, ctl, needs_root, queue_status, status
from faults import acts, faulty, rule
from harness import BLOCKS_JOB, BLOCKS_RESULT, SANITIZED, SOURCE, SPOOLD, plugin_folder, run
from harness import wait_until
from timing import held_still

OTHER = "[queue other]\nsolver = puppet\n"
FOR_EVER = b"sleep 10000000"
BEFORE_IDLE_TIMEOUT = 28  # s. After 30, an idle worker is stopped in any case.


@pytest.fixture
def plugin(spool, tmp_path):
    """The puppet, as a file that is not named after it, in a spool that has known it."""
    (tmp_path / "plugins").mkdir(mode=0o755)
    path = tmp_path / "plugins/libdoll.so"
    shutil.copy(plugin_folder("puppet") / "puppet.so", path)
    spool.configure(OTHER, plugins=path.parent)
    assert spool.once() == 0
    return path


def test_the_jobs_of_a_broken_plugin_wait(spool, plugin):
    spool.start()
    spool.drop("puppet/interrupted", b"sleep 1500")
    wait_until(lambda: spool.files("work/jobs"))
    spool.stop()
    interrupted = not spool.files("out")
    plugin.write_text("junk")
    for name, data in {"puppet/a": b"a", "other/b": b"b", "c": b"puppet", "d": BLOCKS_JOB,
                       "blocks/e": BLOCKS_JOB}.items():
        spool.drop(name, data)
    assert spool.once() == 2

    spool.start()
    for queue, names in {"puppet": "a", "other": "b", "": "cd"}.items():
        await_reasons(spool, queue, "waiting", dict.fromkeys(names, "unavailable"))
        assert "libdoll.so" in queue_status(spool, queue)["problem"]
    if interrupted:
        [job] = queue_status(spool, "puppet")["files"]["running"]
        assert job["reason"] == "postponed" and "libdoll.so" in job["detail"]
    assert spool.result("blocks/e") == BLOCKS_RESULT and not spool.files("failed")

    shutil.copy(plugin_folder("puppet") / "puppet.so", plugin)
    assert spool.reload()
    assert [spool.result(name) for name in ("puppet/interrupted", "puppet/a", "other/b", "c", "d")
            ] == [b"sleep 1500", b"a", b"b", b"puppet", BLOCKS_RESULT]


def test_a_spool_without_a_record_knows_its_solvers_by_their_folders(spool, plugin):
    (spool.root / "work/solvers").unlink()
    plugin.rename(plugin.with_name("puppet.so")).write_text("junk")
    spool.drop("a", BLOCKS_JOB)
    assert spool.once() == 2 and spool.files("in") == ["a"]


def test_a_removed_plugin_holds_up_only_its_interrupted_jobs(spool, plugin):
    spool.start()
    spool.drop("other/interrupted", FOR_EVER)
    wait_until(lambda: spool.files("work/jobs"))
    spool.stop()
    plugin.unlink()
    spool.configure(plugins=plugin.parent)
    spool.start()
    spool.drop("a", BLOCKS_JOB)
    assert spool.result("a") == BLOCKS_RESULT
    await_reasons(spool, "other", "running", {"interrupted": "postponed"})
    assert b"the queue 'other' no longer exists" in ctl(spool, "status").stdout


def test_a_plugin_that_never_loaded_holds_up_nothing_and_hides_no_slip(spool, plugin):
    plugin.with_name("junk.so").write_text("junk")
    spool.drop("a", BLOCKS_JOB)
    assert spool.once() == 0 and spool.result("a") == BLOCKS_RESULT
    spool.configure("[queue x]\nsolver = pupet\n", plugins=plugin.parent)
    assert spool.once() == 2 and "no solver is named 'pupet'" in spool.log()


def test_queues_share_worker_time_and_not_turns(spool):
    spool.configure(OTHER, workers=2)
    assert spool.once() == 0
    for number in range(40):
        spool.drop(f"other/{number}", b"sleep 1000")
    spool.start()
    wait_until(lambda: spool.files("out"))
    before = len(spool.files("out/other"))
    for number in range(40):
        spool.drop(f"puppet/{number}", b"sleep 3")
    wait_until(lambda: len(spool.files("out/puppet")) == 40)
    assert len(spool.files("out/other")) - before < 20  # By turns it would be all of them.


def test_a_worker_is_spared_for_other_queues_unless_workers_is_set(spool):
    processors = len(os.sched_getaffinity(0))
    spool.configure(OTHER, timeout="1h")
    spool.start()
    for number in range(processors + 2):
        spool.drop(f"puppet/{number}", FOR_EVER)
        spool.drop(f"routed{number}", b"puppet " + FOR_EVER)
    wait_until(lambda: status(spool)["workers"]["busy"] == processors)
    spool.drop("other/quick", b"text")
    assert spool.result("other/quick") == b"text"

    spool.configure(OTHER, timeout="1h", workers=processors)
    assert spool.reload()
    spool.drop("other/waits", b"text")
    await_reasons(spool, "other", "running", {"waits": "claimed"})
    wait_until(lambda: status(spool)["workers"]["limit"] == processors)
    assert status(spool)["workers"]["busy"] == processors
    assert "other/waits.out" not in spool.files("out")


def test_unwritten_results_hold_up_only_their_own_queue(quick_spool):
    spool = quick_spool
    spool.configure(OTHER, workers=1)
    spool.start(env=faulty(rule("delay", ("write",), "*/work/jobs/other/*", 3600000)))
    for number in range(4):
        spool.drop(f"other/{number}", b"emit 70000000")
    wait_until(lambda: acts(spool, "delay") and len(spool.files("in")) < 2)
    spool.drop("puppet/a", b"text")
    assert spool.result("puppet/a") == b"text"
    assert len(spool.files("in")) == 1  # Nor does it go on making results.
    spool.daemon.kill()
    spool.daemon.wait()


def test_recovered_jobs_delay_only_their_own_queue(quick_spool):
    spool = quick_spool
    spool.configure(OTHER, workers=2, timeout="1h")
    assert spool.once() == 0
    for number in range(300):
        (spool.root / f"work/jobs/other/{1000 + number:016}.{number}").write_bytes(b"sleep 1000")
    (spool.root / f"work/jobs/puppet/{2000:016}.last").write_bytes(b"text")
    spool.start()
    assert spool.result("puppet/last") == b"text" and len(spool.files("out")) < 30


def test_a_queue_whose_results_cannot_be_written_delays_no_other(quick_spool):
    spool = quick_spool
    spool.configure(OTHER)
    assert spool.once() == 0
    for number in range(5000):
        spool.drop(f"other/{number}", b"text")
    spool.start(env=faulty(rule("fail", ("write",), "*/work/jobs/other/*", errno.EIO)))
    wait_until(lambda: len(spool.files("work/jobs")) >= 1024)
    spool.drop("puppet/a", b"text")
    assert spool.result("puppet/a") == b"text" and len(spool.files("in")) > 1000


def test_queues_of_one_solver_share_its_workers(quick_spool):
    spool, queues = quick_spool, [f"q{number}" for number in range(100)]
    spool.configure("".join(f"[queue {name}]\nsolver = puppet\nprefix = {name}:\n"
                            for name in queues), workers=2)
    assert spool.once() == 0
    for name in queues:
        spool.drop(f"{name}/a", b"text")
    assert spool.once() == 0
    assert all(spool.result(f"{name}/a") == f"{name}:text".encode() for name in queues)
    metrics = dict(line.rsplit(" ", 1) for line in
                   (spool.root / "work/metrics.prom").read_text().splitlines())
    assert int(metrics["spoold_worker_starts_total"]) < 20


def one_job_for_each_solver(spool):
    for source in (SOURCE / "examples/jobs").iterdir():
        spool.drop(f"{source.stem}/job", source.read_bytes())
        spool.drop(source.name, source.read_bytes())


# Not by --once, which may give up while a stopped worker is still on its way out.
@pytest.mark.parametrize("descriptors", range(26, 36, 3))
def test_idle_workers_give_way_when_descriptors_are_short(spool, descriptors):
    spool.configure(plugins=None, rescan="200ms")
    assert spool.once() == 0
    one_job_for_each_solver(spool)
    spool.start(wrapper=("prlimit", f"--nofile={descriptors}"))
    wait_until(lambda: len(spool.files("done")) == 8, patience=BEFORE_IDLE_TIMEOUT)


def test_idle_workers_give_way_when_the_spool_lacks_descriptors(spool):
    spool.start(env=faulty(rule("fail", ("openat64",), "*/in/puppet/b", errno.EMFILE)))
    spool.drop("puppet/a", b"text")
    assert spool.result("puppet/a") == b"text" and spool.workers()
    spool.drop("puppet/b", b"text")
    wait_until(lambda: not spool.workers(), patience=BEFORE_IDLE_TIMEOUT)


@needs_root
@pytest.mark.skipif(SANITIZED, reason="the sanitizer starts a thread of its own at the exit")
@pytest.mark.parametrize("processes", [7, 9])
def test_idle_workers_give_way_when_processes_are_short(quick_spool, processes):
    spool, user = quick_spool, 3_000_000 + os.getpid()
    spool.configure(plugins=None, rescan="200ms")
    assert spool.once() == 0
    one_job_for_each_solver(spool)
    for part in ("bin", "lib"):
        shutil.copytree(SPOOLD.parents[1] / part, spool.home / part)
    spool.program = spool.home / "bin/spoold"
    assert run("chown", "-R", f"{user}:{user}", spool.home).returncode == 0
    spool.start(wrapper=("prlimit", f"--nproc={processes}"), user=user, group=user)
    wait_until(lambda: len(spool.files("done")) == 8, patience=BEFORE_IDLE_TIMEOUT)


def test_a_missing_program_backs_its_whole_queue_off(quick_spool):
    spool = quick_spool
    spool.configure("[solver gone]\ncommand = /usr/bin/no-such-program\n")
    assert spool.once() == 0
    for number in range(300):
        spool.drop(f"gone/{number}", b"text")
    assert spool.once() == 2
    assert len(spool.files("in")) > 200 and not spool.files("out")


def test_a_folder_that_fails_every_claim_is_reported_and_not_each_file(quick_spool):
    spool = quick_spool
    assert spool.once() == 0
    for number in range(3000):
        spool.drop(f"puppet/{number}", b"text")
    (spool.root / "done/puppet").rmdir()
    (spool.root / "done/puppet").touch()
    failing = faulty(rule("fail", ("renameat2",), "*/in/puppet/*", errno.EACCES))
    assert spool.once(env=failing) == 2
    assert "done/puppet must be a folder" in spool.log() and spool.log().count("cannot take") < 100


def test_a_refusal_does_not_make_a_slow_queue_look_quick(spool):
    spool.configure(workers=1, timeout="1h")
    spool.start()
    (spool.root / "in/puppet/link").symlink_to("nowhere")
    spool.error("puppet/link")
    for number in range(50):
        spool.drop(f"puppet/{number}", FOR_EVER)
    spool.drop("blocks/last", BLOCKS_JOB)
    wait_until(lambda: "blocks/last" not in spool.files("in"))
    assert len(spool.files("in")) == 49


def test_a_flood_of_events_costs_other_queues_no_wait(quick_spool):
    spool = quick_spool
    spool.configure(OTHER, settle="2s", resume_wait="1h")
    spool.start()
    spool.drop("puppet/renamed", b"text")
    wait_until(lambda: spool.files("out") or b"'settle'" in ctl(spool, "status").stdout)
    with held_still(spool):
        for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())):
            (spool.root / f"in/other/{number % 2}.tmp").touch()
    assert spool.result("puppet/renamed") == b"text"
