"""Power cuts on a disk image, and proof that they would show a missing sync."""
import errno
import hashlib
import itertools
import os
import random
import re
import signal
import subprocess

import pytest
from client import history
from disks import cut_power, is_btrfs, need_program, restore_power, spool_on, spool_on_image
from faults import CHANGES, SYNCS, acts, faulty, nth, rule
from ledger import LONG, Ledger, answers, sync
from scenes import SCENES, empty, few, many, prepared


@pytest.fixture(params=["ext4", "xfs", "btrfs"])
def image(request, spool):
    with spool_on_image(spool, request.param) as path:
        yield path


def flush(spool):
    subprocess.run(["sync", "--file-system", spool.home], check=True)


def commit_journal(spool):
    """Another program's fsync puts every name on the disk, and none of the daemon's data."""
    (spool.home / "bystander").write_bytes(b"x")
    sync(spool.home / "bystander")


def sync_out(spool):
    """As a consumer might. On btrfs this stores the new names in out/, and nothing else."""
    for folder in ("out/puppet", "out"):
        if (spool.root / folder).exists():
            sync(spool.root / folder)


def sync_in(spool):
    """As a producer might."""
    sync(spool.root / "in/puppet")


def cut_and_check(ledger, image, seen):
    """What was seen before the cut may be hidden by it, but only until the next start."""
    spool = ledger.spool
    cut_power(image, spool.home, spool.daemon)
    restore_power(image, spool.home)
    ledger.finish()
    ledger.check_kept(seen)


def cut_at(spool, image, scene, kill, bystander, *more_rules, neighbour=False):
    """The daemon is killed at a step, and the power goes before anything else is written."""
    ledger, rules = scene(spool)
    flush(spool)
    status = spool.once(env=faulty(*rules, *more_rules, kill, neighbour=neighbour))
    seen = ledger.check_visible()
    if bystander:
        bystander(spool)
    cut_and_check(ledger, image, seen)
    return status == -signal.SIGKILL


@pytest.mark.parametrize("scene, neighbour", [
    *((scene, False) for scene in (SCENES if LONG else [few, many])), (many, True)])
def test_cut_at_every_step(spool, image, scene, neighbour):
    cuts, bystanders = 0, [None, commit_journal, sync_out, sync_in]
    for step in itertools.count(1, 1 if LONG else 13):
        kill = nth(step, "kill", CHANGES, f"{spool.root}*")
        chosen = bystanders if LONG else [bystanders[step % len(bystanders)]]
        cuts += len(chosen)
        if not all([cut_at(spool, image, scene, kill, bystander, neighbour=neighbour)
                    for bystander in chosen]):
            break
    print(f"{scene.__name__}: {cuts} cuts")
    assert cuts > 1


WORKFLOW = """
[queue first]
solver = puppet
recursive = yes
marker = .sha256
next = second

[queue second]
solver = puppet
output = {stem}.json
"""


def drop_with_markers(spool, folder, count):
    """The first job fails. A second run of any other would give another result."""
    (spool.root / "in/first" / folder).mkdir(parents=True)
    for number in range(count):
        data, name = b"whoami" if number else b"fail", f"first/{folder}/{number}.csv"
        spool.drop(name, data)
        spool.drop(f"{name}.sha256", hashlib.sha256(data).hexdigest().encode())


def check_workflow(spool, folder, count):
    """One outcome for each file, and for each step one input, and one record that leads to both."""
    def files(area):
        return [re.sub(r"\d{16}", "ID", name) for name in spool.files(f"{area}/{folder}")]
    good = range(1, count)
    assert spool.files("in") == spool.files("work/jobs") == []
    assert files("out/first") == ["0.csv.err"]
    assert files("out/second") == [f"{number}.json" for number in good]
    assert sorted(files("failed/first")) == ["ID-0.csv.marker", "ID.0.csv"]
    assert sorted(files("done/first")) == sorted(
        name for number in good for name in (f"ID-{number}.csv.marker", f"ID.{number}.csv"))
    assert sorted(files("done/second")) == [f"ID.{number}.csv" for number in good]

    records = [record for record in history(spool) if record["name"].startswith(f"{folder}/")]
    steps = {(record["queue"], record["name"]): record for record in records}
    assert len(records) == len(steps) == 2 * count - 1
    for number in good:
        first, second = (steps[queue, f"{folder}/{number}.csv"] for queue in ("first", "second"))
        assert (first["id"], first["result"]) == (second["id"], second["input"])
        given, handed_over, result = ((spool.root / path).read_bytes() for path in
                                      (first["input"], second["input"], second["result"]))
        assert answers(given, "out", result) and handed_over == result


@pytest.mark.parametrize("count", [2, 7] if LONG else [2])
def test_cut_at_every_step_of_a_chain_with_markers(spool, image, count):
    spool.configure(WORKFLOW)
    assert spool.once() == 0
    bystanders = itertools.cycle([None, "bystander", "out/second", "in/first"])
    for cuts, step in enumerate(itertools.count(1, 1 if LONG else 7), 1):
        folder, ledger = f"north/{step}", Ledger(spool)
        drop_with_markers(spool, folder, count)
        (spool.root / "bystander").touch()
        flush(spool)
        status = spool.once(env=faulty(nth(step, "kill", CHANGES, f"{spool.root}*")))
        seen = ledger.visible()
        if bystander := next(bystanders):
            (spool.root / "bystander").write_bytes(b"x")
            synced = spool.root / bystander
            sync(synced / folder if (synced / folder).exists() else synced)
        cut_power(image, spool.home, spool.daemon)
        restore_power(image, spool.home)
        assert spool.once() in (0, 1)
        ledger.check_kept(seen)
        check_workflow(spool, folder, count)
        if status != -signal.SIGKILL:
            break
    print(f"{cuts} cuts")
    assert cuts > 1


def test_random_cuts_under_load_with_a_consumer(spool, image):
    chance, cuts, interrupted = random.Random(2), 200 if LONG else 4, 0
    whole = is_btrfs(spool.home)
    for _ in range(cuts):
        ledger = prepared(spool)
        ledger.drop_mixture(100)
        flush(spool)
        spool.start()
        act = chance.choice([lambda: ledger.consume(whole), ledger.visible,
                             lambda: commit_journal(spool), lambda: sync_out(spool),
                             lambda: sync_in(spool)])
        ledger.await_progress(chance, act)
        seen = ledger.visible()
        interrupted += 0 < len(seen) + len(ledger.taken) < ledger.count
        cut_and_check(ledger, image, seen)
    print(f"{cuts} cuts, {interrupted} of them with some results out and some to come")


def test_results_are_still_there_without_a_restart(spool, image):
    ledger, _ = few(spool)
    flush(spool)
    assert spool.once() == 1
    cut_power(image, spool.home, spool.daemon)
    restore_power(image, spool.home)
    ledger.check_final()


def cut_after_an_unsynced_drop(spool, image, *rules):
    ledger = empty(spool)
    ledger.drop("puppet/careless", b"its producer made no sync")
    assert spool.once(env=faulty(*rules)) == 0
    cut_and_check(ledger, image, ledger.visible())


def test_an_input_that_its_producer_never_synced_is_kept_whole(spool, image):
    cut_after_an_unsynced_drop(spool, image)


def test_so_is_one_that_the_daemon_may_not_read(spool, image):
    ledger = empty(spool)
    ledger.drop("puppet/private", b"its producer made no sync")
    assert spool.once(env=faulty(rule("fail", ("openat64",), "*private", errno.EACCES))) == 1
    cut_power(image, spool.home, spool.daemon)
    restore_power(image, spool.home)
    assert ledger.filed() == {("puppet/private", "err"): ledger.dropped["puppet/private"]}


def assert_damage(spool, damage, cut):
    """It may take some tries: any program's `sync` can do the work of the one left out."""
    with spool_on_image(spool, "ext4") as image, pytest.raises(AssertionError, match=damage):
        for _ in range(20):
            cut(image)


def test_without_the_sync_of_the_input_it_is_torn(spool):
    skip = rule("skip", (*SYNCS, "sync_file_range"), "*[0-9].careless")
    assert_damage(spool, "not in place",
                  lambda image: cut_after_an_unsynced_drop(spool, image, skip))


def test_without_the_sync_of_the_draft_a_result_is_torn(spool):
    skip = rule("skip", (*SYNCS, "sync_file_range"), "*[0-9]+*")
    assert_damage(spool, "torn outcome",
                  lambda image: cut_at(spool, image, few, "", commit_journal, skip))


def test_without_syncfs_a_result_is_torn(spool):
    skip = rule("skip", ("syncfs",), "*")
    assert_damage(spool, "torn outcome",
                  lambda image: cut_at(spool, image, many, "", commit_journal, skip))


def test_beside_a_neighbour_each_file_of_a_group_has_its_own_sync(spool):
    with spool_on_image(spool, "ext4") as image:
        ledger, rules = many(spool)
        ledger.drop_mixture(70)
        spool.once(env=faulty(*rules, rule("skip", ("syncfs",), "*/puppet"), neighbour=True))
        assert acts(spool, "skip") == []
        cut_power(image, spool.home, spool.daemon)
        restore_power(image, spool.home)
        ledger.check_final()


def test_a_programs_large_result_outlasts_a_fast_commit(spool):
    """A fast commit of ext4 drops the first name of a file that was made without one."""
    data = b"a" * (1 << 20)
    with spool_on_image(spool, "ext4", 128, ("-b", "4096", "-O", "fast_commit")) as image:
        spool.configure("[solver cat]\ncommand = /usr/bin/cat\n", resume_wait="0ms")
        spool.once()
        spool.drop("cat/first", b"makes the history's folder")
        assert spool.once() == 0
        spool.drop("cat/a", data)
        (spool.home / "bystander").touch()
        flush(spool)
        assert spool.once(env=faulty(nth(1, "kill", SYNCS, "*/done/cat"))) == -signal.SIGKILL
        commit_journal(spool)
        cut_power(image, spool.home, spool.daemon)
        restore_power(image, spool.home)
        assert spool.once() == 0
        assert (spool.root / "out/cat/a.out").read_bytes() == data


def lone(spool):
    ledger = prepared(spool)
    ledger.drop_mixture(1)
    return ledger, []


def test_without_the_sync_of_done_a_job_gives_two_results(spool):
    published, skip = nth(1, "kill", SYNCS, "*/out/puppet"), rule("skip", SYNCS, "*/done/puppet")
    assert_damage(spool, "has changed",
                  lambda image: cut_at(spool, image, lone, published, None, skip))


def test_with_it_the_job_gives_one(spool, image):
    assert cut_at(spool, image, lone, nth(1, "kill", SYNCS, "*/out/puppet"), None)


@pytest.mark.parametrize("bystander", [sync_out, sync_in])
def test_so_it_does_when_somebody_else_syncs_one_folder(spool, image, bystander):
    assert cut_at(spool, image, lone, nth(1, "kill", SYNCS, "*/out/puppet"), bystander)


def test_recovery_syncs_a_commit_that_the_killed_daemon_had_not(spool, image):
    ledger, _ = lone(spool)
    flush(spool)
    spool.once(env=faulty(nth(1, "kill", SYNCS, f"{spool.root}/done/puppet")))
    spool.once(env=faulty(nth(1, "kill", SYNCS, f"{spool.root}/out/puppet")))
    seen = ledger.visible()
    assert seen
    cut_and_check(ledger, image, seen)


def test_an_unknown_file_system_gets_every_sync_between_any_two_steps(spool):
    need_program("bindfs")
    behind = spool.home / "behind"
    behind.mkdir()
    with spool_on(spool, "bindfs", behind):
        ledger, _ = lone(spool)
        calls = (*SYNCS, "renameat2")
        assert spool.once(env=faulty(rule("delay", calls, "*/puppet*"))) == 0
        ledger.check_final()
        steps = [re.sub(r"\d{16}|/puppet|\d+\.log", "",
                        f"{call} {os.path.relpath(path, spool.root)}")
                 for call, path in acts(spool, "delay")]

    def synced(*folders):
        return [f"{call} {folder}" for folder in folders for call in ("syncfs", "fsync")]
    assert steps == [
        "fsync work/jobs",  # At the start, for a hand-over that the last daemon may have made.
        "renameat2 in/job0", *synced("work/jobs", "in"),
        "fsync work/jobs/+job0.out", "fsync work/jobs/.job0",
        "fsync work/history/", *synced("work/history", "work/jobs"),
        "renameat2 work/jobs/.job0", *synced("done", "work/jobs"),
        "renameat2 work/jobs/+job0.out", *synced("out", "work/jobs")]
