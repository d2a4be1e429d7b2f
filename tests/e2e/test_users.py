"""A daemon without root, and producers who are other users. The ids belong to no account."""
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from disks import need_program
from harness import BLOCKS_JOB, BLOCKS_RESULT, BUILD, Spool, wait_until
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
