"""Jobs share workers and messages, yet each is timed and blamed on its own."""
import os
import signal

import pytest
from harness import is_alive, wait_until
from plugins import UNRULY, needs_memory_limit, wait_for_sleeper
from timing import held_still


def run_in_order(spool, queue, jobs):
    """Leaves the jobs waiting as QUEUE/000, QUEUE/001 and so on, and starts the daemon."""
    assert spool.once() == 0
    names = [f"{queue}/{i:03}" for i in range(len(jobs))]
    for name, job in zip(names, jobs):
        spool.drop(name, job)
    spool.start()
    return names


def run_one_by_one(spool, queue, jobs):
    spool.start()
    for i, job in enumerate(jobs):
        spool.drop(f"{queue}/{i}", job)
        yield spool.outcome(f"{queue}/{i}").read_bytes()


@pytest.mark.parametrize("jobs", [
    [b"poison", b"fragile"],
    pytest.param([b"eat 20", b"eat 20", b"gulp 20"], marks=needs_memory_limit),
])
def test_a_job_is_not_blamed_for_what_an_earlier_one_left(spool, jobs):
    spool.configure(plugins=UNRULY, workers=1, memory="32M")
    assert list(run_one_by_one(spool, "unruly", jobs)) == [b"survived"] * len(jobs)


def test_a_second_answer_does_not_become_the_next_jobs(spool):
    spool.configure(plugins=UNRULY, workers=1, settle="0ms")
    names = run_in_order(spool, "unruly", [b"a"] * 40 + [b"forge answer"] + [b"b"] * 10)
    assert [spool.result(name) for name in names] == [b"a"] * 40 + [b"forged"] + [b"b"] * 10


def test_a_job_whose_worker_is_killed_runs_again(spool):
    spool.start()
    spool.drop("puppet/a", b"sleep 100000")
    first = wait_for_sleeper(spool)
    os.kill(first, signal.SIGKILL)
    wait_until(lambda: not is_alive(first))
    os.kill(wait_for_sleeper(spool), signal.SIGUSR1)
    assert spool.result("puppet/a") == b"sleep 100000"


@pytest.mark.parametrize("limit, shares", [(1, [1] * 12), (5, [2, 5, 5]), (None, [12])])
def test_jobs_per_worker(spool, limit, shares):
    spool.configure(workers=1, jobs_per_worker=limit)
    answers = run_one_by_one(spool, "puppet", [b"whoami"] * 12)
    workers = [answer.split()[1] for answer in answers]
    assert sorted(workers.count(worker) for worker in set(workers)) == shares


def test_jobs_per_worker_holds_within_a_batch(spool):
    spool.configure(workers=1, jobs_per_worker=7, settle="0ms")
    names = run_in_order(spool, "puppet", [b"whoami"] * 100)
    workers = [spool.result(name).split()[1] for name in names]
    assert max(map(workers.count, workers)) <= 7


def test_each_job_of_a_batch_has_its_own_deadline(spool):
    spool.configure(workers=1, timeout="2s", settle="0ms")
    jobs = [b"quick"] * 60 + [b"sleep 700"] * 3 + [b"sleep 100000"] + [b"quick"] * 10
    for name, job in zip(run_in_order(spool, "puppet", jobs), jobs):
        if job == b"sleep 100000":
            assert "timed out after 2s" in spool.error(name)
        else:
            assert spool.result(name) == job


def test_a_slow_job_does_not_hold_up_its_batch(spool):
    spool.configure(workers=2, timeout="1h", settle="0ms")
    jobs = [b"quick"] * 150 + [b"sleep 1000000"] + [b"quick"] * 150
    names = run_in_order(spool, "puppet", jobs)
    del names[150]
    assert {spool.result(name) for name in names} == {b"quick"}
    assert len(spool.files("out")) == 300


def test_routed_jobs_take_turns_with_their_solvers_own_queue(spool):
    """After quick jobs, many are claimed ahead of the workers."""
    spool.configure(workers=1, settle="0ms")
    assert spool.once() == 0
    for i in range(300):
        spool.drop(f"quick{i}", b"puppet")
    spool.start()
    wait_until(lambda: len(spool.files("out")) == 300)
    with held_still(spool):
        for i in range(40):
            spool.drop(f"slow{i}", b"puppet sleep 100")
    wait_until(lambda: len(spool.files("out")) > 300)
    spool.drop("puppet/own", b"text")
    assert spool.result("puppet/own") == b"text"
    assert len(spool.files("out")) < 330
