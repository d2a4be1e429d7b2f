"""What counts against a worker's limits, and what a worker keeps after a job."""
import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import SANITIZED, plugin_folder, spoolctl, wait_until
from plugins import failure, needs_memory_limit, solve, unruly_at_load, wait_for_sleeper

WITNESS = plugin_folder("witness")


@contextlib.contextmanager
def stopped(processes):
    for process in processes:
        os.kill(process, signal.SIGSTOP)
    try:
        yield
    finally:
        for process in reversed(processes):
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGCONT)


@pytest.mark.parametrize("way, message", [
    *((way, "the limit is 1M") for way in ("write", "printf", "reserve")),
    *((way, "the solver printed more than 16M on standard output and error")
      for way in ("stdout", "stderr")),
])
def test_printing_for_ever_ends_at_max_output(way, message):
    result = solve(f"print {way}", "-o", "max_output=1M", solver="witness", folder=WITNESS)
    assert failure(result).endswith("<stdin>: error: output too large: "
                                    f"{message}; the setting 'max_output' allows more\n")
    assert len(result.stderr) < 5 << 20


def test_printing_for_ever_fails_no_other_job(spool):
    spool.configure(plugins=WITNESS, workers=1, max_output="1M", settle="0ms")
    assert spool.once() == 0
    for i in range(60):
        spool.drop(f"witness/{i:02}", b"print write" if i % 20 == 15 else b"text.")
    assert spool.once() == 1
    assert [name for name in spool.files("out") if name.endswith(".err")] == [
        f"witness/{i}.err" for i in (15, 35, 55)]
    assert len(spool.files("out")) == 60
    assert "output too large" in spool.error("witness/35")


@pytest.mark.parametrize("name", ["witness/job", "routed"])
def test_a_stopped_service_times_nothing_out(spool, name):
    spool.configure(plugins=WITNESS, timeout="2s", settle="0ms")
    spool.start()
    spool.drop(name, b"nap")
    worker = wait_for_sleeper(spool)
    with stopped([spool.daemon.pid, worker]):
        time.sleep(2.2)
    assert spool.result(name) == b"nap"
    assert worker in spool.processes()


def test_a_stopped_service_times_no_loading_out(spool, tmp_path):
    (tmp_path / "plugins").mkdir(0o755)
    spool.configure(plugins=unruly_at_load(tmp_path / "plugins", "sleep 2"))
    spool.spawn("--check")
    worker = wait_for_sleeper(spool)
    with stopped([worker]):
        with stopped([spool.daemon.pid]):
            time.sleep(10.2)
        time.sleep(0.3)
    assert spool.daemon.wait() == 0, spool.log()


def test_a_probe_that_is_short_of_the_processor_gets_more_time():
    """It is busy for 3 s, in which it gets at most half of its one processor."""
    def pin():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    with subprocess.Popen(["sh", "-c", "while :; do :; done"], preexec_fn=pin,
                          start_new_session=True) as rival:
        try:
            result = spoolctl("solve", "--plugins", WITNESS, stdin=b"busy", preexec_fn=pin)
        finally:
            rival.kill()
    assert result.stdout == b"busy", result.stderr


def test_a_probe_whose_worker_alone_was_stopped_is_asked_again(spool):
    spool.configure(plugins=WITNESS, settle="0ms")
    spool.start()
    spool.drop("routed", b"nap")
    with stopped([wait_for_sleeper(spool)]):
        assert spool.result("routed") == b"nap"


@needs_memory_limit
def test_an_idle_worker_gives_back_its_memory(spool):
    spool.configure(plugins=WITNESS, workers=1, settle="0ms")
    spool.start()
    spool.drop("witness/large", b"x" * 30_000_000)
    spool.result("witness/large")
    spool.drop("witness/a", b"scatter")
    status = Path("/proc", spool.result("witness/a").decode(), "status")
    wait_until(lambda: int(re.search(r"VmRSS:\s*(\d+)", status.read_text())[1]) < 10_000,
               "the memory to come back", patience=10)


@pytest.mark.skipif(SANITIZED or os.geteuid() != 0,
                    reason="reading a worker's memory takes root, and a sanitizer maps terabytes")
def test_no_copy_of_an_earlier_job_stays_in_the_worker(spool):
    spool.configure(plugins=plugin_folder("puppet"), workers=1, settle="0ms")
    spool.start()
    spool.drop("puppet/a", b"-" * 5000 + b"confidential" + b"-" * 5000)
    spool.result("puppet/a")
    spool.drop("puppet/b", b"whoami")
    process = Path("/proc", spool.result("puppet/b").split()[1].decode())
    with (process / "mem").open("rb", buffering=0) as memory:
        for start, end in re.findall(r"(?m)^(\w+)-(\w+) rw", (process / "maps").read_text()):
            memory.seek(int(start, 16))
            assert memory.read(int(end, 16) - int(start, 16)).count(b"confidential") == 0
