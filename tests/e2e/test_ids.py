"""Ids grow and keep their 16 digits, whatever the clock does."""
import os
import re
import signal
import time
from pathlib import Path

import pytest
from client import ctl, status
from disks import cut_power, restore_power, spool_on_image
from faults import acts, faulty, rule
from harness import SANITIZED


def clock(setting):
    """The daemon's environment. Its timers and the files' times stay true."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if not library or SANITIZED:
        pytest.skip("needs libfaketime, under which a sanitized program hangs as it starts")
    return {**os.environ, "LD_PRELOAD": str(library), "FAKETIME": setting, "NO_FAKE_STAT": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1", "FAKETIME_FORCE_MONOTONIC_FIX": "0"}


def fail(spool, data, **options):
    """Starts a daemon, and leaves it running. Returns the job's id."""
    spool.start(**options)
    path = spool.home / "a"
    path.write_bytes(data)
    assert ctl(spool, "submit", "--queue", "puppet", "--wait", path).returncode == 1
    [name] = [file.name for file in (spool.root / "failed/puppet").iterdir()
              if file.read_bytes() == data]
    assert re.fullmatch(r"\d{16}\.a", name)
    return int(name[:16])


def records(spool):
    return list((spool.root / "work").glob("last-id.*"))


@pytest.mark.parametrize("how", ["stop", "kill", "no record", "cleared out"])
def test_the_clock_steps_back_between_two_daemons(spool, how):
    first = fail(spool, b"fail 1", env=clock("+1h"))
    assert first / 1e6 > time.time() + 3000
    spool.stop(signal.SIGKILL if how == "kill" else signal.SIGTERM)
    if how == "no record":  # As version 0.1.0 leaves a spool.
        records(spool)[0].unlink()
    elif how == "cleared out":
        (spool.root / f"failed/puppet/{first}.a").unlink()
    began = time.time()
    assert fail(spool, b"fail 2") > first
    spool.stop()
    assert began - 2 < status(spool)["errors"][0]["time"] <= time.time()
    assert ctl(spool, "retry", "a").returncode == 0
    assert (spool.root / "in/puppet/a").read_bytes() == b"fail 2"
    assert len(records(spool)) == 1


@pytest.mark.parametrize("kind", ["ext4", "xfs", "btrfs"])
def test_the_clock_steps_back_in_a_power_cut(spool, kind):
    with spool_on_image(spool, kind) as image:
        ids = []
        for hours in (3, 2, 1):
            ids.append(fail(spool, b"fail %d" % hours, env=clock(f"+{hours}h")))
            cut_power(image, spool.home, spool.daemon)
            restore_power(image, spool.home)
        assert ids[0] < ids[1] < ids[2]


@pytest.mark.parametrize("absurd", ["-80y", "+300y", "+9000y"])
def test_an_absurd_clock_is_not_followed(spool, absurd):
    ids = []
    for number, options in enumerate([{"env": clock(absurd)}, {}] * 2):
        ids.append(fail(spool, b"fail %d" % number, **options))
        spool.stop()
    assert ids == sorted(set(ids)) and ids[-1] / 1e6 <= time.time()
    assert len(re.findall(r" job \d{16} ", spool.log())) == 4
    assert [error["id"] for error in status(spool)["errors"]] == [f"{n:016}" for n in ids[::-1]]


def test_ids_at_the_end_of_their_range_are_not_followed(spool):
    spool.once()
    for path in ("done/9999999999999999.a", "work/last-id.9999999999999999"):
        (spool.root / path).touch()
    assert fail(spool, b"fail") / 1e6 <= time.time()


def test_a_spool_is_searched_for_ids_only_once(spool):
    spool.once()
    (spool.root / "done/puppet/north").mkdir()
    (spool.root / "done/puppet/north/3000000000000000.a").touch()
    spool.once()
    (spool.root / "done/puppet/4000000000000000.a").touch()
    (spool.root / "work/last-id.2000000000000000").touch()
    assert fail(spool, b"fail") == 3000000000000001
    assert [record.name for record in records(spool)] == ["last-id.3000000000000001"]


def test_no_job_is_committed_before_its_id_is_recorded(spool):
    spool.once()
    spool.drop("puppet/a", b"a")
    assert spool.once(env=faulty(rule("fail", ("renameat",), "*/last-id.*", 5))) == 2
    assert acts(spool, "fail") and os.listdir(spool.root / "done/puppet") == []
    assert spool.once() == 0 and spool.result("puppet/a") == b"a"
