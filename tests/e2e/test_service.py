"""The daemon as a process: how it starts, pauses, logs and stops."""
import json
import os
import pty
import re
import signal
import socket
import subprocess
import time

import pytest
from faults import acts, faulty, nth
from harness import PATIENCE, SANITIZED, SPOOLCTL, run, wait_until
from timing import held_still


def test_timers_that_fall_due_together_do_no_harm(quick_spool):
    """Since 1.48, libuv stops all the timers that are due before it calls the first."""
    spool = quick_spool
    spool.configure("".join(f"[queue q{i}]\nsolver = puppet\n" for i in range(200)),
                    rescan="100ms", settle="0ms")
    spool.start()
    # While a file waits, its age makes every snapshot a new one that must be written.
    with (spool.root / "in/puppet/open").open("wb"):
        for number in range(4):
            spool.drop(f"puppet/{number}", b"job")
            wait_until(lambda: f"puppet/{number}: solved" in spool.log() or spool.daemon.poll())
            assert spool.daemon.poll() is None
            with held_still(spool):
                time.sleep(1.1)
        (spool.root / "in/puppet/open").unlink()

    def solved():
        assert spool.daemon.poll() is None
        status = json.loads((spool.root / "work/status.json").read_text())
        return sum(queue["durations"]["count"] for queue in status["queues"])
    wait_until(lambda: solved() == 4, "the status to count every job")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_before_the_loop_runs_is_answered_by_it(spool, how):
    spool.spawn(env=faulty(nth(1, "delay", ("fstat64",), "*/spoold.log", 500)))
    wait_until(lambda: acts(spool, "delay"))
    spool.daemon.send_signal(how)
    if how == signal.SIGHUP:
        wait_until(lambda: "reloaded" in spool.log())
    else:
        assert spool.daemon.wait(PATIENCE) == 0
        assert "stopping" in spool.log() and "error" not in spool.log()


def test_an_interrupted_check_does_not_pass(spool):
    settings = spool.config.read_text()
    spool.config.unlink()
    os.mkfifo(spool.config)
    spool.spawn("--check")
    with spool.config.open("w") as file:
        spool.daemon.send_signal(signal.SIGINT)
        file.write(settings)
    assert spool.daemon.wait(PATIENCE) == 2 and "stopping" in spool.log()


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need descriptors of their own")
@pytest.mark.parametrize("limit", range(4, 9))
def test_a_low_limit_on_descriptors_ends_the_start_with_a_message(spool, limit):
    for command in ([spool.program, "--config", spool.config], [SPOOLCTL, "solve", spool.config]):
        result = run("prlimit", f"--nofile={limit}", *command)
        assert result.returncode == 2 and b"ulimit -n" in result.stderr, result.stderr


def unblocking_pipe():
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    return reader, writer


def socket_pair():
    return [end.detach() for end in socket.socketpair()]


def flood_unread(spool, make_stream, count, *flags):
    """Each job logs about 900 bytes. Returns the stream's other end once all are done."""
    spool.configure(settle="0ms")
    assert spool.once() == 0
    for number in range(count):
        spool.drop(f"puppet/{number:\x01>200}", b"echo")
    reader, writer = make_stream()
    spool.daemon = subprocess.Popen([spool.program, "--config", spool.config, *flags],
                                    stderr=writer)
    os.close(writer)
    wait_until(lambda: len(os.listdir(spool.root / "out/puppet")) == count)
    return open(reader, "rb")


STREAMS = [os.pipe, unblocking_pipe, socket_pair, pty.openpty]


@pytest.mark.parametrize("make_stream", STREAMS)
def test_a_log_that_nobody_reads_holds_up_neither_jobs_nor_a_stop(quick_spool, make_stream):
    with flood_unread(quick_spool, make_stream, 500):
        quick_spool.daemon.terminate()
        wait_until(lambda: quick_spool.daemon.send_signal(signal.SIGINT)
                   or quick_spool.daemon.poll() is not None)
        assert quick_spool.daemon.returncode == 0


@pytest.mark.parametrize("make_stream", STREAMS)
def test_every_line_is_written_or_counted(quick_spool, make_stream):
    count, written, dropped = 3000, 0, 0
    with flood_unread(quick_spool, make_stream, count) as log:
        assert b"is watching" in log.readline()
        while written + dropped < count:
            line = log.readline()
            if found := re.search(rb"Z warning: (\d+) lines were dropped", line):
                dropped += int(found[1])
            else:
                assert re.fullmatch(rb"\S+ job .* 4 out\s+", line)
                written += 1
        quick_spool.stop()
        assert b"stopping" in log.readline()
    assert written > 1000 and dropped > 0 and written + dropped == count


def test_a_slow_reader_gets_the_last_lines_too(quick_spool):
    quick_spool.configure(settle="0ms")
    assert quick_spool.once() == 0
    for number in range(400):
        quick_spool.drop(f"puppet/{number:\x01>200}", b"echo")
    log = b""
    with subprocess.Popen([quick_spool.program, "--config", quick_spool.config, "--once"],
                          stderr=subprocess.PIPE, bufsize=0) as daemon:
        while piece := daemon.stderr.read(8192):
            log += piece
            time.sleep(0.04)
    assert daemon.returncode == 0 and log.count(b": solved by ") == 400
