"""The spool's folders: their modes, their format, their lock, and what members may do to them."""
import errno
import shutil
import subprocess

import pytest
from disks import mount, need_program, spool_on, spool_on_image
from faults import RENAMES, acts, faulty, rule
from harness import PATIENCE, SPOOLD, run, snapshot, spoolctl, wait_until
from ledger import Ledger
from scenes import empty
from timing import append_slowly, held_still


def assert_refused(spool, *parts):
    """By --check, which changes nothing, and by a start."""
    before = snapshot(spool.root)
    check = run(SPOOLD, "--check", "--config", spool.config)
    assert snapshot(spool.root) == before
    assert (check.returncode, spool.once()) == (2, 2)
    for part in parts:
        assert part in check.stderr.decode() and part in spool.log()


@pytest.mark.parametrize("umask", [0o000, 0o077])
def test_modes(spool, umask):
    ledger = empty(spool)
    assert spool.once(umask=umask) == 0
    ledger.drop_mixture(2)
    assert spool.once(umask=umask) == 1
    assert spool.root.stat().st_mode & 0o777 == 0o750
    for area, mode in [("in", 0o770), ("out", 0o770), ("done", 0o750), ("failed", 0o750),
                       ("work/jobs", 0o750)]:
        for folder in (spool.root / area, spool.root / area / "puppet"):
            assert folder.stat().st_mode & 0o777 == mode, folder
    assert [(spool.root / "out" / file).stat().st_mode & 0o777 for file in spool.files("out")] == \
        [0o640] * 2


@pytest.mark.parametrize("version", ["2\n", "", "1\nand more\n"])
def test_an_unknown_format_is_refused_untouched(spool, version):
    ledger = empty(spool)
    assert spool.once() == 0
    assert (spool.root / "work/format").read_text() == "1\n"
    (spool.root / "work/format").write_text(version)
    (spool.root / "work/lock").unlink()
    shutil.rmtree(spool.root / "done")
    ledger.drop_mixture(1)
    before = snapshot(spool.root)
    assert_refused(spool, "its format is")
    assert snapshot(spool.root) == before


@pytest.mark.parametrize("folder", ["in", "out", "done", "failed", "work", "work/jobs",
                                    "in/puppet", "out/puppet", "work/jobs/puppet"])
def test_a_folder_that_is_a_bind_mount_is_refused(spool, folder):
    assert spool.once() == 0
    shutil.copytree(spool.root / folder, spool.home / "elsewhere")
    mount("mount", "--bind", spool.home / "elsewhere", spool.root / folder)
    try:
        assert_refused(spool, f"{folder} is a mount of ", "/elsewhere]")
        assert f"{folder} is a mount" in spoolctl("status", "--spool", spool.root).stdout.decode()
    finally:
        subprocess.run(["umount", spool.root / folder], check=True)


def test_so_is_a_subvolume_and_a_read_only_mount(spool):
    with spool_on_image(spool, "btrfs"):
        spool.root.mkdir()
        subprocess.run(["btrfs", "subvolume", "create", spool.root / "out"], check=True)
        assert_refused(spool, "out is a subvolume")
        (spool.root / "out").rmdir()
        assert spool.once() == 0
        subprocess.run(["mount", "-o", "remount,ro", spool.home], check=True)
        assert_refused(spool, "is on a read-only mount")


def test_so_is_a_link_or_a_file_in_place_of_a_folder(spool):
    spool.root.touch()
    assert_refused(spool, "Not a directory")
    spool.root.unlink()
    spool.root.mkdir()
    (spool.root / "out").symlink_to(spool.home)
    assert_refused(spool, "out must be a folder")


def test_a_second_daemon_is_refused(spool):
    spool.start()
    second = run(SPOOLD, "--config", spool.config, "--once")
    assert second.returncode == 2
    assert f"already running on it (process {spool.daemon.pid})" in second.stderr.decode()
    spool.drop("puppet/job", b"echo")
    assert spool.result("puppet/job") == b"echo"


@pytest.mark.parametrize("loss", ["lock removed", "lock replaced", "spool moved"])
def test_a_daemon_that_has_lost_its_lock_stops(spool, loss):
    spool.configure(rescan="50ms")
    spool.start()
    if loss == "lock removed":
        (spool.root / "work/lock").unlink()
    elif loss == "lock replaced":
        (spool.home / "lock").touch()
        (spool.home / "lock").rename(spool.root / "work/lock")
    else:
        spool.root.rename(spool.home / "old")
    assert spool.daemon.wait(PATIENCE) == 2
    assert "work/lock has been removed or replaced" in spool.log()
    assert spool.once() == 0


def test_once_says_how_it_went(spool):
    spool.configure(settle=None)
    assert spool.once() == 0
    (spool.root / "in/puppet/copied").write_bytes(b"it settles first")
    assert spool.once() == 0
    assert spool.files("out") == ["puppet/copied.out"]
    spool.configure(settle="0ms")
    spool.drop("puppet/bad", b"fail")
    assert spool.once() == 1
    assert spool.once() == 0


@pytest.mark.parametrize("folder", ["in", "in/puppet", "out", "out/puppet", "done", "failed"])
@pytest.mark.parametrize("made_again", [False, True], ids=["removed", "made again"])
def test_a_folder_is_removed(quick_spool, folder, made_again):
    spool, ledger = quick_spool, empty(quick_spool, rescan="50ms")
    spool.start()
    (spool.root / folder).rename(spool.home / "old")
    if made_again:
        (spool.root / folder).mkdir(exist_ok=True)
    shutil.rmtree(spool.home / "old", ignore_errors=True)
    wait_until((spool.root / "in/puppet").exists)
    ledger.drop_mixture(2)
    wait_until(lambda: len(spool.files("out")) == 2)
    ledger.check_final()


@pytest.mark.parametrize("folder", ["in/puppet", "out/puppet", "in", "out", "done/puppet"])
def test_a_folder_is_swapped_for_a_link(quick_spool, folder):
    spool, ledger = quick_spool, empty(quick_spool, rescan="50ms")
    outside = spool.home / "outside"
    for path in (outside / "private", outside / "puppet/private"):
        path.parent.mkdir(mode=0o700)
        path.write_bytes(b"puppet private")
    before = snapshot(outside)
    spool.start()
    with held_still(spool):  # Or it could make the folder again in between.
        ledger.drop_mixture(1)
        (spool.root / folder).rename(spool.home / "old")
        (spool.root / folder).symlink_to(outside)

    if folder == "in/puppet":
        assert "a symbolic link" in spool.error("puppet")
    elif folder == "out/puppet":
        wait_until(lambda: "puppet/job0.out" in spool.files("out"))
        assert len(list(spool.root.glob("out/puppet.*.displaced"))) == 1
    else:
        wait_until(lambda: f"{folder} must be a folder" in spool.log())
    spool.stop()
    assert snapshot(outside) == before
    assert "private" not in spool.log()


def test_a_file_that_cannot_be_moved_is_reported_once_and_never_run(quick_spool):
    spool, ledger = quick_spool, empty(quick_spool, rescan="20ms")
    ledger.drop("puppet/fixed", b"echo")
    ledger.drop("puppet/free", b"echo")
    immovable = faulty(rule("fail", RENAMES, "*/in/puppet/fixed", errno.EPERM))
    spool.start(env=immovable)
    spool.result("puppet/free")
    wait_until(lambda: len(acts(spool, "fail")) >= 10)
    spool.stop()
    assert spool.log().count("cannot take in/puppet/fixed: Operation not permitted") == 1
    assert spool.files("out") == ["puppet/free.out"]
    assert spool.once(env=immovable) == 2
    ledger.finish()


def test_without_inotify(quick_spool):
    spool, ledger = quick_spool, empty(quick_spool, rescan="50ms")
    spool.start(env=faulty(rule("fail", ("inotify_init1",), "*", errno.EMFILE)))
    wait_until(lambda: "found only every 'rescan'" in spool.log())
    ledger.drop_mixture(4)
    wait_until(lambda: len(spool.files("out")) == 4)
    ledger.check_final()


def test_a_mount_with_no_events_and_no_safe_rename(spool):
    """What is done to the folder behind bindfs is like another machine's doing."""
    need_program("bindfs")
    behind = spool.home / "behind"
    behind.mkdir()
    uncached = "attr_timeout=0,entry_timeout=0,negative_timeout=0"
    with spool_on(spool, "bindfs", "-o", uncached, behind):
        spool.configure(rescan="50ms", settle=None, resume_wait="1s")
        spool.start(env=faulty(rule("delay", ("renameat",), "*/in/*")))
        spool.home, spool.root = behind, behind / "spool"
        ledger = Ledger(spool)
        ledger.drop_mixture(20)
        ledger.dropped["puppet/slow"].append(b"aaaaaa")
        append_slowly(spool.root / "in/puppet/slow", [b"a"] * 6)
        spool.outcome("puppet/job0")
        ledger.drop("puppet/job0", b"the same name")
        wait_until(lambda: len(spool.files("out")) == 22)
        ledger.check_final()
        if not acts(spool, "delay"):
            pytest.skip("this bindfs has RENAME_NOREPLACE, so the plain rename went untested")
