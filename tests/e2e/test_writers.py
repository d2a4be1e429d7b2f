"""Never half a file: every way in which a producer's file can come to be in in/."""
import mmap
import os
import signal
import subprocess
import time

import pytest
from disks import need_program
from faults import RENAMES, acts, faulty, nth
from harness import BLOCKS_JOB, BLOCKS_RESULT, wait_until
from timing import append_slowly

SETTLE = 0.1


@pytest.fixture
def inbox(spool):
    """in/puppet/ of a daemon that settles quickly."""
    spool.configure(settle="100ms", resume_wait="100ms")
    spool.start()
    return spool.root / "in/puppet"


def assert_waits(spool, name):
    """A file that is copied in later settles, runs and ends, while this one stays."""
    time.sleep(2 * SETTLE)
    (spool.root / "in/puppet/later").write_bytes(b"later")
    spool.outcome("puppet/later").unlink()
    assert f"puppet/{name}" in spool.files("in")


@pytest.mark.parametrize("first", [b"half, ", b""], ids=["half", "empty"])
@pytest.mark.parametrize("renamed", [False, True], ids=["in place", "renamed while open"])
def test_a_writer_that_pauses(spool, inbox, first, renamed):
    path = spool.home / "job" if renamed else inbox / "job"
    with path.open("wb", buffering=0) as file:
        file.write(first)
        if renamed:
            path.rename(inbox / "job")
        assert_waits(spool, "job")
        file.write(b"whole")
    assert spool.result("puppet/job") == first + b"whole"


def test_a_writer_that_began_before_the_daemon(spool):
    spool.configure(settle="100ms", resume_wait="100ms")
    assert spool.once() == 0
    with (spool.root / "in/puppet/job").open("wb", buffering=0) as file:
        file.write(b"half, ")
        assert spool.once() == 2
        assert "a writer" in spool.log()
        spool.start()
        assert_waits(spool, "job")
        file.write(b"whole")
    assert spool.result("puppet/job") == b"half, whole"


def test_a_writer_through_a_mapping(spool, inbox):
    with (inbox / "job").open("w+b") as file:
        file.truncate(5)
        mapping = mmap.mmap(file.fileno(), 5)
    assert_waits(spool, "job")
    mapping[:] = b"whole"
    mapping.close()
    assert spool.result("puppet/job") == b"whole"


def test_a_writer_through_a_link_elsewhere(spool, inbox):
    """It sends no events at all."""
    with (spool.home / "job").open("wb", buffering=0) as file:
        file.write(b"half, ")
        os.link(spool.home / "job", inbox / "job")
        assert_waits(spool, "job")
        file.write(b"whole")
    assert spool.result("puppet/job") == b"half, whole"


def test_links_to_one_file_settle_side_by_side(spool):
    """Each rename of one changes the time of change of all. One by one they would take minutes."""
    spool.configure(settle=None, resume_wait="1s")
    assert spool.once() == 0
    (spool.home / "job").write_bytes(b"shared")
    for number in range(200):
        os.link(spool.home / "job", spool.root / f"in/puppet/{number}")
    spool.start()
    wait_until(lambda: len(spool.files("out")) == 200, "every link's result")


@pytest.mark.parametrize("pieces", [[b"a"] * 8, [b"", b"filled"]], ids=["appends", "empty first"])
def test_a_writer_that_closes_and_comes_back_within_the_default_settle(spool, pieces):
    spool.configure(settle=None, resume_wait="1s")
    spool.start()
    append_slowly(spool.root / "in/puppet/job", pieces)
    assert spool.result("puppet/job") == b"".join(pieces)
    assert len(spool.files("done")) == 1


def test_an_empty_placeholder_that_is_renamed_in_and_then_filled(spool):
    spool.configure(settle=None, resume_wait="1s")
    spool.start()
    spool.drop("puppet/first", b"echo")
    spool.outcome("puppet/first")
    began = time.monotonic()
    spool.drop("puppet/job", b"")
    time.sleep(0.2)
    append_slowly(spool.root / "in/puppet/job", [b"filled"], began)
    assert spool.result("puppet/job") == b"filled"
    assert len(spool.files("done")) == 2


@pytest.mark.parametrize("replaced", [False, True], ids=["opened", "replaced"])
def test_a_file_that_changes_as_it_is_claimed(spool, replaced):
    spool.start(env=faulty(nth(1, "delay", RENAMES, "*/in/puppet/job", 1500)))
    spool.drop("puppet/job", b"half, ")
    wait_until(lambda: acts(spool, "delay"))
    if replaced:
        spool.drop("puppet/job", b"other!")
    else:
        with (spool.root / "in/puppet/job").open("ab") as file:
            file.write(b"whole")
    result = spool.result("puppet/job")
    assert result == (b"other!" if replaced else b"half, whole")
    assert [(spool.root / "done" / file).read_bytes() for file in spool.files("done")] == [result]


@pytest.mark.parametrize("queue, half", [
    ("blocks", b"3\nmove 2 onto 0\n"), ("game", b"2\n" + b"1 " * 15 + b"\n"),
    ("strategy", b"2\nCOOPERATE.\n")], ids=["blocks", "game", "strategy"])
def test_a_writer_killed_half_way_gives_an_error(spool, inbox, queue, half):
    path = spool.root / "in" / queue / "job"
    with path.open("wb") as file:
        writer = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=file, bufsize=0)
    with writer:
        writer.stdin.write(half)
        wait_until(lambda: path.stat().st_size == len(half))
        writer.send_signal(signal.SIGKILL)
    assert "error:" in spool.error(f"{queue}/job")


@pytest.mark.parametrize("command", [["cp"], ["cp", "-p"], ["mv"], ["ln"], ["rsync", "-a"],
                                     ["rsync", "--inplace"]], ids=" ".join)
def test_everyday_tools(spool, inbox, command):
    need_program(command[0])
    (spool.home / "job").write_bytes(BLOCKS_JOB)
    subprocess.run([*command, spool.home / "job", spool.root / "in"], check=True)
    assert spool.result("job") == BLOCKS_RESULT
    assert spool.files("out") == ["job.out"]


def test_mv_across_file_systems(spool, inbox, quick_spool):
    if quick_spool.home.stat().st_dev == inbox.stat().st_dev:
        pytest.skip("needs /dev/shm and the temporary folder on two file systems")
    data = b"large " * 2000000
    (quick_spool.home / "job").write_bytes(data)
    subprocess.run(["mv", quick_spool.home / "job", inbox], check=True)
    assert spool.result("puppet/job") == data


def test_an_upload_under_a_temporary_name(spool, inbox):
    (inbox / "job.part").write_bytes(b"half, ")
    assert_waits(spool, "job.part")
    with (inbox / "job.part").open("ab") as file:
        file.write(b"whole")
    (inbox / "job.part").rename(inbox / "job")
    assert spool.result("puppet/job") == b"half, whole"
