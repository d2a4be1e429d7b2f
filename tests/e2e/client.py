"""Runs spoolctl on a harness's spool, as its owner or as a mere member of its group."""
import json
import os
import shutil
import subprocess

import pytest
from harness import PATIENCE, SPOOLCTL, assert_no_sanitizer_report, run, wait_until

GROUP, MEMBER = 54321, 54322
ODD_NAME = os.fsdecode(b'a"\n\x1b[2J\xff\\')
ODD_NAME_SHOWN = r'a"\n\x1b[2J\xff' + "\\\\"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="takes root, to act as another user")


def ctl(spool, command, *arguments, **options):
    return run(SPOOLCTL, command, "--spool", spool.root, *arguments, cwd=spool.home, **options)


def as_user(spool, command, *arguments, groups=(GROUP,)):
    """The daemon must have been started with group=GROUP. No folder above `home` need be open."""
    spool.home.chmod(0o755)
    shutil.copy(SPOOLCTL, spool.home)
    return run("./spoolctl", command, "--spool", "spool", *arguments, cwd=spool.home,
               user=MEMBER, group=MEMBER, extra_groups=groups, umask=0o077)


def begin(spool, *arguments, **options):
    """Starts `submit`, for finish() to end."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen([SPOOLCTL, "submit", "--spool", spool.root, *arguments],
                            cwd=spool.home, **streams)


def finish(process):
    try:
        out, errors = process.communicate(timeout=PATIENCE)
    finally:
        process.kill()
    assert_no_sanitizer_report(errors or b"")
    return process.returncode, out, errors


def write(spool, name, data):
    """Makes a file of the user's, outside the spool."""
    path = spool.home / "own" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path.relative_to(spool.home)


def status(spool, *flags):
    result = ctl(spool, "status", "--json", *flags)
    assert (result.returncode, result.stderr) == (0, b"")
    return json.loads(result.stdout)


def succeed(spool, command, *arguments):
    result = ctl(spool, command, *arguments)
    assert (result.returncode, result.stderr) == (0, b""), result
    return result.stdout.decode()


def history(spool, *arguments):
    result = ctl(spool, "log", "--json", *arguments)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def queue_status(spool, name, *flags):
    return next(queue for queue in status(spool, *flags)["queues"] if queue["name"] == name)


def reasons(spool, queue, state):
    return {file["name"]: file["reason"] for file in queue_status(spool, queue)["files"][state]}


def await_reasons(spool, queue, state, expected):
    wait_until(lambda: reasons(spool, queue, state) == expected, expected)


def run_jobs(spool, jobs):
    """Takes the files through `spoold --once`."""
    spool.configure(settle="0ms")
    if not spool.root.exists():
        spool.once()
    for name, data in jobs.items():
        spool.drop(name, data)
    spool.once()
