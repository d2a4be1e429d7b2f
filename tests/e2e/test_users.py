"""A daemon without root, and producers who are other users. The ids belong to no account."""
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from disks import need_program
from harness import BLOCKS_JOB, BLOCKS_RESULT, BUILD, SANITIZED, Spool, run, snapshot, wait_until
from timing import held_still

DAEMON, MEMBER, STRANGER = 61001, 61002, 61003


def as_user(user, *flags):
    groups = f"--groups={DAEMON}" if user == MEMBER else "--clear-groups"
    return ["setpriv", f"--reuid={user}", f"--regid={user}", groups, *flags]


WITH_LEASE = as_user(DAEMON, "--inh-caps=+lease", "--ambient-caps=+lease")
WITHOUT_LEASE = as_user(DAEMON)
either_way = pytest.mark.parametrize("wrapper", [WITH_LEASE, WITHOUT_LEASE],
                                     ids=["CAP_LEASE", "no CAP_LEASE"])


@pytest.fixture
def spool():
    """With a copy of the programs, since the build may lie where other users cannot go."""
    need_program("setpriv")
    if subprocess.run([*WITH_LEASE, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs root with CAP_LEASE, to act as other users")
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o755)
        for part in ("bin", "lib"):
            shutil.copytree(BUILD / part, Path(home, part))
        made = Spool(home)
        made.program = made.home / "bin/spoold"
        made.configure(plugins=None, settle="100ms")
        made.root.mkdir(mode=0o750)
        os.chown(made.root, DAEMON, DAEMON)
        yield made
        made.close()


def shell(spool, user, script):
    return subprocess.run([*as_user(user), "sh", "-c", script], cwd=spool.home, input=BLOCKS_JOB,
                          capture_output=True)


def pause_while_writing(spool, script):
    """The member's script gets its input in two parts, with a whole other job in between."""
    with subprocess.Popen([*as_user(MEMBER), "sh", "-c", script], cwd=spool.root / "in",
                          stdin=subprocess.PIPE, bufsize=0, umask=0o022) as writer:
        writer.stdin.write(BLOCKS_JOB[:10])
        wait_until(lambda: spool.files("in") == ["job"] or spool.files("out"))
        time.sleep(0.3)
        spool.drop("other", BLOCKS_JOB)
        spool.result("other")
        writer.stdin.write(BLOCKS_JOB[10:])
    assert spool.result("job") == BLOCKS_RESULT


def start_watching(spool, wrapper):
    spool.start(wrapper=wrapper)
    spool.drop("first", BLOCKS_JOB)
    spool.outcome("first").unlink()


@either_way
def test_a_member_who_pauses(spool, wrapper):
    start_watching(spool, wrapper)
    pause_while_writing(spool, "cat >job")
    assert ("CAP_LEASE" in spool.log()) == (wrapper is WITHOUT_LEASE)


def test_a_member_who_renames_the_file_while_it_is_open(spool):
    start_watching(spool, WITH_LEASE)
    pause_while_writing(spool, "exec >job.part; head -c 10; mv job.part job; cat")


@either_way
@pytest.mark.parametrize("script", [
    "cat >a.tmp; ln a.tmp job", "cat >a.tmp; mv a.tmp job", "cat >job; chmod 644 job",
    "cat >job; touch -m -d 2001-01-01 job", "cat >job; touch -h -m -d 2001-01-01 job"])
def test_a_members_finished_file_is_taken(spool, wrapper, script):
    start_watching(spool, wrapper)
    with held_still(spool):
        assert shell(spool, MEMBER, f"umask 022; cd spool/in; {script}").returncode == 0
    assert spool.result("job") == BLOCKS_RESULT


@either_way
def test_an_unreadable_file_is_refused_with_its_remedy(spool, wrapper):
    spool.start(wrapper=wrapper)
    shell(spool, MEMBER, "cd spool/in; umask 077; cat >a.tmp; mv a.tmp job")
    error = spool.error("job")
    assert f"uid {MEMBER}" in error and "mode 0600" in error and "spoolctl submit" in error
    [kept] = spool.files("failed")
    assert (spool.root / "failed" / kept).read_bytes() == BLOCKS_JOB


def test_what_members_and_strangers_may_do(spool):
    spool.start(wrapper=WITH_LEASE)
    assert shell(spool, MEMBER, "umask 027; cat >spool/in/blocks/job").returncode == 0
    spool.result("blocks/job")
    for script in ("ls spool", "cat spool/out/blocks/job.out", "cat >spool/in/job"):
        assert shell(spool, STRANGER, script).returncode != 0, script
    for script in ("rm -f spool/done/blocks/*", ": >spool/work/jobs/x", "mv spool/in spool/x"):
        assert shell(spool, MEMBER, script).returncode != 0, script
    assert shell(spool, MEMBER, "cat spool/done/blocks/*").stdout == BLOCKS_JOB
    collect = shell(spool, MEMBER, "cd spool/out/blocks && cat job.out && rm -f job.out")
    assert (collect.returncode, collect.stdout) == (0, BLOCKS_RESULT)


def check(spool, user=None):
    return run(*(as_user(user) if user else []), spool.program, "--check", "--config", spool.config)


def status(spool, user, *flags):
    return run(*as_user(user), spool.home / "bin/spoolctl", "status", "--spool", spool.root,
               *flags).stdout.decode()


def mend(message):
    subprocess.run(message.split("as root, run: ")[1].split("\n")[0], shell=True, check=True)


@pytest.mark.parametrize("folder", ["in", "in/blocks", "out/blocks", "done/blocks"])
def test_a_folder_that_rsync_gave_away_is_reported_with_the_command_that_mends_it(spool, folder):
    need_program("rsync")
    spool.root = spool.root.rename(spool.home / "it's a $pool")
    spool.configure(plugins=None, settle="0ms", rescan="50ms")
    start_watching(spool, WITH_LEASE)
    assert [check(spool, user).returncode for user in (None, DAEMON, MEMBER)] == [0, 0, 0]
    (spool.home / "source").mkdir(mode=0o755)
    os.chown(spool.home / "source", STRANGER, STRANGER)
    subprocess.run(["rsync", "-a", f"{spool.home}/source/", spool.root / folder], check=True)
    name = "job" if folder == "in" else "blocks/job"
    spool.drop(name, BLOCKS_JOB)

    words = f"{folder} has the owner {STRANGER}:{STRANGER} and the mode 0755"
    wait_until(lambda: words in spool.log())
    for user in (None, DAEMON, MEMBER):
        result = check(spool, user)
        assert result.returncode == 2 and words in result.stderr.decode()
    queues = json.loads(status(spool, MEMBER, "--json"))["queues"]
    assert [queue["name"] for queue in queues if queue["problem"]] == [os.path.dirname(name)]
    assert words in status(spool, MEMBER)
    assert spool.log().count(words) == 1

    mend(status(spool, MEMBER))
    assert spool.result(name) == BLOCKS_RESULT
    assert check(spool).returncode == 0 and "Problem" not in status(spool, MEMBER)


@pytest.mark.parametrize("damage, words", [
    ("chown 0:0 in; chmod 700 in", "in has the owner root:root and the mode 2700"),
    ("chmod 0 failed", f"failed has the owner {DAEMON}:{DAEMON} and the mode 2000"),
    ("chown 0 work/lock", "work/lock has the owner root:"),
    ("chown -R 0:0 *", "the spool is another user's"),
    ("rm -r done; chmod 550 .", "the spool's own folder has the owner"),
])
def test_the_check_foretells_a_start_that_fails(spool, damage, words):
    assert spool.once(wrapper=WITH_LEASE) == 0
    subprocess.run(damage, shell=True, cwd=spool.root, check=True)
    before = snapshot(spool.root)
    result = check(spool)
    assert result.returncode == 2 and words in result.stderr.decode()
    assert snapshot(spool.root) == before
    assert spool.once(wrapper=WITH_LEASE) == 2 and words in spool.log()
    mend(spool.log())
    assert check(spool).returncode == 0 and spool.once(wrapper=WITH_LEASE) == 0


@pytest.mark.parametrize("change, usable", [
    ("chmod 500 out", True), ("chown 0 in", True), ("chown 0:0 in; chmod 777 in", True),
    ("chown 0:0 in; chmod 1777 in", False), ("chmod 700 ..", False)])
def test_root_checks_for_the_owner_of_the_spool(spool, change, usable):
    assert check(spool).returncode == 0 and os.listdir(spool.root) == []
    assert spool.once(wrapper=WITH_LEASE) == 0
    subprocess.run(change, shell=True, cwd=spool.root, check=True)
    assert check(spool).returncode == (0 if usable else 2)
    assert not usable or spool.once(wrapper=WITH_LEASE) == 0


def test_a_check_by_somebody_who_cannot_enter_or_make_the_spool(spool):
    result = check(spool, STRANGER)
    assert result.returncode == 0 and b"was not examined" in result.stderr
    spool.root.rmdir()
    result = check(spool, DAEMON)
    assert result.returncode == 2 and b"cannot make the spool" in result.stderr
    assert check(spool).returncode == 0 and not spool.root.exists()


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need threads of their own")
@pytest.mark.parametrize("limit", range(1, 10))
def test_a_low_limit_on_processes_ends_the_start_with_a_message(spool, limit):
    user = 62000 + os.getpid() % 1000  # Other processes of the same user would count.
    os.chown(spool.root, user, user)
    result = run(*as_user(user), "prlimit", f"--nproc={limit}", spool.program, "--once",
                 "--config", spool.config)
    assert result.returncode == (2 if limit < 7 else 0), result.stderr
    assert (b"cannot start a thread" in result.stderr) == (limit < 5)
    assert (b"error" in result.stderr) == (limit < 7), result.stderr
