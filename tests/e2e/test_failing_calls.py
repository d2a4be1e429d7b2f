"""A disk that fails or is full, and memory that runs out: no job fails, and work resumes."""
import errno
import itertools
import os
import resource
import signal

import pytest
from disks import spool_on_image, spool_on_tmpfs
from faults import ALLOCATIONS, RENAMES, SYNCS, acts, faulty, nth, rule
from harness import SANITIZED, wait_until
from ledger import LONG, Ledger
from scenes import SCENES, empty, few, new, prepared


def sweep(spool, scene, stride, action, calls, path, error):
    """The Nth call goes wrong, for every N. Yields each exit status before the damage is judged."""
    for count in itertools.count(1, 1 if LONG else stride):
        ledger, rules = scene(spool)
        status = spool.once(env=faulty(*rules, nth(count, action, calls, path, error)))
        if not acts(spool, action):
            break
        yield status
        if status in (0, 1):
            ledger.check_final()  # It said that all was done.
        else:
            ledger.finish()
    print(f"{scene.__name__}: calls up to {count - 1} went wrong")
    assert count > 1


@pytest.mark.parametrize("scene", SCENES)
def test_each_file_system_call_fails_in_turn(quick_spool, scene):
    # The calls on idle queues' folders are the same in every scene.
    path = f"{quick_spool.root}{'*' if scene is new else '/*/puppet*'}"
    stride = {new: 97, few: 11}.get(scene, 53)
    for status in sweep(quick_spool, scene, stride, "fail", None, path, errno.EIO):
        assert status in (0, 1, 2)


@pytest.mark.parametrize("error", [errno.EIO, errno.ENOENT], ids=errno.errorcode.get)
def test_each_rename_is_made_but_reports_failure(quick_spool, error):
    """As on a network mount that loses the reply."""
    for status in sweep(quick_spool, few, 1, "belie", RENAMES, "*", error):
        assert status in (0, 1, 2)


@pytest.mark.skipif(SANITIZED, reason="the sanitizer has its own allocator")
def test_each_allocation_fails_in_turn(quick_spool):
    for status in sweep(quick_spool, few, 41, "fail", ALLOCATIONS, "*", errno.ENOMEM):
        assert status in (0, 1, 2, -signal.SIGABRT)  # libuv aborts.


@pytest.mark.parametrize("calls, path", [
    (("openat64",), "in/puppet/job*"), (("pread64",), "work/jobs/*"), (RENAMES, "in/*"),
    (("write",), "work/jobs/*"), (SYNCS, "work/jobs/*"), (RENAMES, "work/jobs/*"),
    (SYNCS, "done/*"), (("readdir64",), "in/puppet")])
def test_work_resumes_by_itself_when_the_disk_recovers(quick_spool, calls, path):
    spool, ledger = quick_spool, empty(quick_spool, rescan="50ms")
    ledger.drop_mixture(3)
    spool.start(env=faulty(rule("fail", calls, f"{spool.root}/{path}", errno.EIO, last=6)))
    for name in ledger.dropped:
        spool.outcome(name)
    ledger.check_final()
    assert "Input/output error" in spool.log()


def test_a_job_is_not_given_up_when_its_out_folder_vanishes_as_it_resumes(quick_spool):
    spool, ledger = quick_spool, empty(quick_spool)
    ledger.drop_mixture(1)
    spool.once(env=faulty(nth(1, "kill", ("write",), f"{spool.root}/work/jobs/*")))
    missing = rule("fail", ("openat64",), f"{spool.root}/out/puppet", errno.ENOENT)
    assert spool.once(env=faulty(missing)) == 2
    assert "dropped" not in spool.log()
    ledger.finish()


def test_a_torn_draft_is_not_published_once_its_input_is_withdrawn(quick_spool):
    spool, ledger = quick_spool, empty(quick_spool, rescan="50ms")
    ledger.drop_mixture(1)
    drafts = f"{spool.root}/work/jobs/*+*"
    spool.start(env=faulty(rule("fail", ("write",), drafts, errno.EIO),
                           rule("delay", ("unlinkat",), drafts, 300, last=1),
                           nth(1, "fail", ("unlinkat",), drafts, errno.EIO)))
    wait_until(lambda: acts(spool, "delay"))
    next(spool.root.glob("work/jobs/puppet/*.job0")).unlink()
    wait_until(lambda: "the job is dropped" in spool.log())
    spool.stop()
    assert spool.once() == 0
    assert spool.files("out") == []


def test_a_file_whose_first_look_failed_still_settles(quick_spool):
    spool = quick_spool
    spool.configure(settle="2s", resume_wait="2s")
    spool.start(env=faulty(nth(1, "fail", ("fstatat64",), "*/in/puppet/slow", errno.EIO),
                           nth(2, "delay", ("fstatat64",), "*/in/puppet/slow", 500)))
    (spool.home / "slow").write_bytes(b"one")
    os.link(spool.home / "slow", spool.root / "in/puppet/slow")
    wait_until(lambda: acts(spool, "delay"), "the first try to claim it")
    with (spool.home / "slow").open("ab") as file:
        file.write(b" two")
    changed = (spool.home / "slow").stat().st_mtime
    assert spool.result("puppet/slow") == b"one two"
    assert spool.outcome("puppet/slow").stat().st_ctime - changed > 1.9


def test_once_ends_although_slow_jobs_keep_failing_by_turns(quick_spool):
    spool, ledger = quick_spool, empty(quick_spool, rescan="50ms", workers=2)
    for number in range(3):
        ledger.drop(f"puppet/{number}", b"sleep 100")
    failing = rule("fail", ("write",), f"{spool.root}/work/jobs/*", errno.EIO)
    assert spool.spawn("--once", env=faulty(failing)).wait(30) == 2
    ledger.finish()


def fill(path):
    with path.open("wb", buffering=0) as file:
        for size in (1 << 20, 1 << 10):
            with pytest.raises(OSError, match="No space"):
                while True:
                    file.write(bytes(size))


@pytest.fixture(params=["tmpfs", "ext4"])
def small_spool(request, spool):
    with (spool_on_tmpfs(spool, "16m") if request.param == "tmpfs"
          else spool_on_image(spool, "ext4", 16)):
        spool.configure(settle="0ms", rescan="100ms")
        yield spool


def test_a_full_disk_fails_no_job(small_spool):
    spool, ledger = small_spool, Ledger(small_spool)
    assert spool.once() == 0
    ledger.drop_mixture(20)
    fill(spool.home / "ballast")
    assert spool.once() == 2
    ledger.check_visible()

    before = len(spool.log())
    spool.start()
    wait_until(lambda: "No space left" in spool.log()[before:])
    (spool.home / "ballast").unlink()
    for name in ledger.dropped:
        spool.outcome(name)
    ledger.check_final()


def test_a_result_that_does_not_fit_waits_alone(small_spool):
    spool = small_spool
    (spool.home / "ballast").write_bytes(bytes(8 << 20))
    spool.start()
    spool.drop("puppet/large", b"emit 10000000")
    wait_until(lambda: "No space left" in spool.log())
    for number in range(20):
        spool.drop(f"puppet/{number}", b"small")
        assert spool.result(f"puppet/{number}") == b"small"
    assert len(spool.files("out")) == 20
    (spool.home / "ballast").unlink()
    assert spool.result("puppet/large") == b"x" * 10000000
    assert spool.log().count("No space left") == 1


def test_a_listing_that_breaks_off_starts_no_download(quick_spool):
    spool = quick_spool
    assert spool.once() == 0
    names = [f"puppet/{number}" for number in range(20)]
    # In any order of listing, the first half has a file without its control file.
    for name in names[:10] + [f"{name}.aria2" for name in names] + names[10:]:
        spool.drop(name, b"half")
    spool.once(env=faulty(nth(20, "fail", ("readdir64",), "*/in/puppet", errno.EIO)))
    assert "cannot use in/puppet: Input/output error" in spool.log()
    assert not spool.files("out") and len(spool.files("in")) == 40


def test_a_draft_whose_close_fails_is_written_again(spool):
    """A network mount may report a failed write only then."""
    ledger = prepared(spool)
    ledger.drop("puppet/a", b"a")
    spool.once(env=faulty(nth(1, "belie", ("close",), "*[0-9]+a.out", errno.EIO)))
    assert "waits, and will be tried again" in spool.log()
    ledger.check_final()


def test_the_syncs_beside_a_neighbour_do_with_few_descriptors(spool):
    ledger = prepared(spool, workers=1)
    ledger.drop_mixture(100)
    spool.once(env=faulty(nth(1, "delay", SYNCS, f"{spool.root}/work/jobs/*", 100), neighbour=True),
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert "Too many open files" not in spool.log()
    ledger.check_final()


def test_a_shared_sync_goes_through_a_descriptor_older_than_the_writes(quick_spool):
    """Through a newer one, it would not tell of a failure that another sync has met since."""
    spool = quick_spool
    spool.configure("[queue tree]\nsolver = puppet\nrecursive = yes\n", resume_wait="0ms")
    for number in range(200):
        (spool.root / f"in/tree/{number}").mkdir(parents=True)
        spool.drop(f"tree/{number}/a", b"a")
    assert spool.once(env=faulty(nth(1, "delay", SYNCS, "*/work/jobs/*", 500),
                                 rule("delay", ("openat64", "syncfs"), "*/work/jobs/tree/*"),
                                 rule("delay", ("write",), "*/work/history/*"))) == 0
    if sum(call == "write" for call, _ in acts(spool, "delay")) > 3:
        pytest.skip("the jobs came too slowly for a group of more than 64 folders")
    opened_since_write, syncs = set(), 0
    for call, path in acts(spool, "delay"):
        if call == "write":
            opened_since_write.clear()
        elif call == "openat64":
            opened_since_write.add(path)
        elif call == "syncfs":
            syncs += 1
            assert path not in opened_since_write
    assert syncs > 0 and len(spool.files("out")) == 200
