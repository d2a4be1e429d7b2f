"""spoolctl status --check."""
import json
import os
import shutil
import time

import pytest
from client import ODD_NAME, ODD_NAME_SHOWN, await_reasons, ctl, succeed
from disks import spool_on_tmpfs
from harness import plugin_folder, run, wait_until
from test_ids import clock


def problems(spool, **options):
    result = ctl(spool, "status", "--check", **options)
    assert (result.returncode, result.stderr) == (1 if result.stdout else 0, b"")
    return result.stdout.decode().splitlines()


def test_failed_jobs_a_backlog_and_an_upload_are_healthy(spool):
    spool.configure(workers=1)
    spool.start()
    spool.drop("puppet/bad", b"fail")
    spool.outcome("puppet/bad")
    spool.drop("puppet/long", b"sleep 50000")
    await_reasons(spool, "puppet", "running", {"long": "claimed"})
    spool.drop("puppet/next", b"x")
    spool.drop("notes.tmp", b"x")
    with open(spool.root / "in/upload", "wb", buffering=0) as file:
        file.write(b"x")
        await_reasons(spool, "", "waiting", {"upload": "writer"})
        assert problems(spool) == []
    assert json.loads(ctl(spool, "status", "--check", "--json").stdout) == {"problems": []}


def test_no_daemon(spool):
    assert ctl(spool, "status", "--check").returncode == 2
    spool.once()
    assert problems(spool) == [f"no daemon is running on {spool.root}"]
    result = ctl(spool, "status", "--check", "--json")
    assert (result.returncode, json.loads(result.stdout)) == (1, {"problems": problems(spool)})


@pytest.mark.parametrize("rescan, silent", [("10m", True), ("1h", False)])
def test_a_daemon_that_has_stopped_reporting(spool, rescan, silent):
    def ages():
        os.utime(spool.root / "work/status.json", (time.time() - 3600,) * 2)
        return ["has not reported since" in line for line in problems(spool)] == [True] * silent
    spool.configure(rescan=rescan)
    spool.start()
    wait_until(ages)


def test_a_queue_whose_solver_is_broken(spool):
    plugins = shutil.copytree(plugin_folder("puppet"), spool.home / "plugins")
    spool.configure("[queue q]\nsolver = puppet\n", plugins=plugins)
    spool.once()
    next(plugins.glob("*.so")).write_bytes(b"broken")
    spool.start()
    assert any(line.startswith("the jobs of in/q wait: ") for line in problems(spool))


def test_a_postponed_job(spool):
    spool.start(wrapper=("prlimit", "--fsize=100000"))
    spool.drop("puppet/big", b"emit 200000")
    [line] = wait_until(lambda: problems(spool))
    assert line.startswith("puppet/big is stuck: ") and "File too large" in line


def test_a_full_disk_until_there_is_room(spool):
    with spool_on_tmpfs(spool, "2m"):
        spool.configure(rescan="100ms")
        spool.start()
        succeed(spool, "pause", "puppet")
        spool.drop("puppet/a", b"emit 500000")
        ballast = spool.home / "ballast"

        def fill():
            """The daemon's status files come and go, and may leave a block free."""
            run("dd", "if=/dev/zero", f"of={ballast}", "oflag=append", "conv=notrunc")
            return "the disk is full" in problems(spool)
        wait_until(fill)
        succeed(spool, "resume", "puppet")
        wait_until(lambda: "No space left" in spool.log().partition("is resumed")[2] and fill())
        assert spool.files("out") == []
        ballast.unlink()
        assert len(spool.result("puppet/a")) == 500000
        wait_until(lambda: problems(spool) == [])


def test_a_writer_that_has_stalled(spool):
    spool.configure(rescan="1h")
    spool.start()
    with open(spool.root / "in/upload", "wb", buffering=0) as file:
        file.write(b"x")
        await_reasons(spool, "", "waiting", {"upload": "writer"})
        assert problems(spool, env=clock("+50m")) == []
        [line] = problems(spool, env=clock("+70m"))
    assert line.startswith("upload is stuck, unchanged since ") and "open for writing" in line


def test_only_a_folder_with_files_in_it_is_a_problem(spool):
    spool.start()
    for folder in ("empty/too", ".stfolder", "tidy", "puppet/week/1", ODD_NAME):
        (spool.root / "in" / folder).mkdir(parents=True)
    for name in (".stfolder/state", "tidy/.DS_Store", *(f"{n}.tmp" for n in range(1100))):
        (spool.root / "in" / name).touch()
    assert problems(spool) == []
    spool.drop("puppet/week/1/a", b"a")
    spool.drop(f"{ODD_NAME}/a", b"a")
    assert problems(spool) == [
        f"the files in in/{name} are not taken: it is a folder, and no queue"
        for name in (ODD_NAME_SHOWN, "puppet/week")]
