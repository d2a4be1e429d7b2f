"""Never half a file, for a writer that closes it and comes back; and no result of other bytes."""
import os
import shutil
import time

import pytest
from client import await_reasons, ctl, queue_status
from harness import BLOCKS_JOB, BLOCKS_RESULT, SOURCE, plugin_folder, spoolctl, wait_until

NEVER = "1h"


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


@pytest.mark.parametrize("queue", ["strategy", ""], ids=["in a queue", "by content"])
@pytest.mark.parametrize("head", [b"TRADE.", b""], ids=["half", "empty"])
def test_a_writer_comes_back_under_the_default_settings(spool, queue, head):
    spool.configure(settle=None)
    spool.start()
    path = spool.root / "in" / queue / "job"
    began = time.monotonic()
    append(path, head)
    await_reasons(spool, queue, "waiting", {"job": "resume_wait"})
    if time.monotonic() - began > 14:
        pytest.skip("the machine is too busy for this producer to come back in time")
    append(path, b"TRADE.CHEAT. #"[len(head):])
    whole = spoolctl("solve", stdin=b"TRADE.CHEAT. #").stdout
    assert spool.result(os.path.join(queue, "job")) == whole
    assert len(spool.files("out")) == len(spool.files("done")) == 1


def test_status_says_why_until_when_and_how_to_avoid_it(spool):
    spool.configure(settle="10ms", resume_wait=NEVER)
    spool.start()
    began = time.time()
    (spool.root / "in/puppet/job").write_bytes(b"text")
    await_reasons(spool, "puppet", "waiting", {"job": "resume_wait"})
    [file] = queue_status(spool, "puppet")["files"]["waiting"]
    assert began + 3599 <= file["until"] <= time.time() + 3602
    assert time.strftime("until %FT%TZ", time.gmtime(file["until"])) in file["detail"]
    assert "rename it" in file["detail"] and "'resume_wait'" in ctl(spool, "status").stdout.decode()


def test_a_rename_spares_the_wait_unless_the_file_is_empty(spool):
    spool.configure(settle="10ms", resume_wait=NEVER)
    spool.start()
    spool.drop("puppet/empty", b"")
    spool.drop("puppet/full", b"text")
    assert spool.result("puppet/full") == b"text"
    await_reasons(spool, "puppet", "waiting", {"empty": "resume_wait"})


@pytest.mark.parametrize("by_content", [False, True], ids=["in a queue", "by content"])
def test_a_copy_that_is_complete_does_not_wait(spool, by_content):
    spool.configure(settle="10ms", resume_wait=NEVER)
    spool.start()
    typo = spool.home / "blocks.typo"
    typo.write_bytes(b"3\nmove 2 unto 0\nquit\n")
    large = spool.home / "blocks.large"
    large.write_bytes(b"3\n" + b"move 2 onto 0\n" * 20000 + b"quit\n")
    for source in [*(SOURCE / "examples/jobs").iterdir(), typo, large]:
        name = source.name if by_content else f"{source.stem}/{source.name}"
        shutil.copy(source, spool.root / "in" / name)
        assert spool.outcome(name).suffix == (".err" if source is typo else ".out")


def test_an_incomplete_file_is_answered_after_the_wait(spool):
    spool.configure(settle="40ms")
    spool.start()
    path = spool.root / "in/blocks/job"
    path.write_bytes(b"3\nmove 2 onto 0\n")
    written = path.stat().st_mtime
    assert "error:" in spool.error("blocks/job")
    assert spool.outcome("blocks/job").stat().st_ctime - written > 15 * 0.04 - 0.02


def test_the_wait_starts_when_a_stalled_writer_closes(spool):
    spool.configure(settle="10ms", resume_wait="1s")
    spool.start()
    with (spool.root / "in/puppet/job").open("wb", buffering=0) as file:
        file.write(b"head")
        await_reasons(spool, "puppet", "waiting", {"job": "writer"})
        time.sleep(1)
        closed = time.time()
    assert spool.outcome("puppet/job").stat().st_ctime - closed > 0.98


def test_a_queue_sets_its_own_waits(spool):
    spool.configure(f"[queue quick]\nsolver = puppet\nsettle = 1ms\n"
                    f"[queue patient]\nsolver = puppet\nsettle = 1ms\nresume_wait = {NEVER}\n",
                    settle=NEVER)
    spool.start()
    for queue in ("puppet", "patient", "quick"):
        (spool.root / "in" / queue / "job").write_bytes(b"text")
    assert spool.result("quick/job") == b"text"
    await_reasons(spool, "patient", "waiting", {"job": "resume_wait"})
    await_reasons(spool, "puppet", "waiting", {"job": "settling"})


def test_a_new_key_takes_no_name_from_a_plugin(spool):
    """This plugin has an option named settle."""
    spool.configure("[queue puppet]\nsettle = mine:\nqueue.settle = 0ms\nqueue.timeout = 9s\n",
                    settle=NEVER, plugins=plugin_folder("settler"))
    spool.start()
    spool.drop("puppet/job", b"text")
    assert spool.result("puppet/job") == b"mine:text"


@pytest.mark.parametrize("size", [0, 100000], ids=["small", "large"])
def test_a_hard_link_that_is_appended_to_during_its_job_runs_again(spool, size):
    spool.start()
    head = b"sleep 1000 " + b"x" * size
    (spool.home / "job").write_bytes(head)
    os.link(spool.home / "job", spool.root / "in/puppet/job")
    wait_until(lambda: spool.files("work/jobs"))
    time.sleep(0.1)
    append(spool.home / "job", b" tail")
    if not spool.files("work/jobs"):
        pytest.skip("the machine is too busy for this producer to come back in time")
    assert spool.result("puppet/job") == head + b" tail"
    assert len(spool.files("out")) == len(spool.files("done")) == 1


def test_a_routed_file_gets_its_queues_limits(spool):
    spool.configure("[queue blocks]\nmax_input = 1M\n[queue puppet]\nmax_input = 7\n", max_input=10)
    spool.start()
    spool.drop("large", b"3\n" + b"move 2 onto 0\n" * 20000 + b"quit\n")
    spool.drop("small", BLOCKS_JOB)
    spool.drop("over", b"puppet 8")
    assert spool.result("large") == spool.result("small") == BLOCKS_RESULT
    assert "input too large: the limit is 7;" in spool.error("over")
