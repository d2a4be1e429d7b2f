"""Whatever a plugin does, only its job or itself fails, with a message that names the cause."""
import fcntl
import os
import re
import resource
import signal
import socket
from pathlib import Path

import pytest
from harness import (BLOCKS_JOB, BLOCKS_RESULT, SPOOLD, is_alive, plugin_folder, run, spoolctl,
                     wait_until)
from plugins import (UNRULY, UNRULY_FORKED, failure, needs_memory_limit, solve, unruly_at_load,
                     wait_for_sleeper, without)

GARBAGE = "crashed: the solver wrote garbage on the worker's pipe"
NO_MEMORY = "out of memory: the limit is 32M; the setting 'memory' allows more"
TIMED_OUT = "timed out after 200ms; the setting 'timeout' allows more"

# These end a worker in the same way from a job, a probe and a constructor.
FATAL = {
    "crash": "crashed: Segmentation fault (SIGSEGV)",
    f"raise {signal.SIGFPE:d}": "crashed: Floating point exception (SIGFPE)",
    f"raise {signal.SIGKILL:d}": "crashed: Killed (SIGKILL)",
    "recurse 100000": "crashed: stack overflow (SIGSEGV); a solver's stack holds 8M",
    "exit 0": "crashed: the solver exited with status 0",
    "complain no\x1bway": "exited with status 1; it last printed: no\\x1bway",
    "scribble x": GARBAGE,
    "scribble " + "x" * 500: GARBAGE,
    "forge greeting": GARBAGE,
    "forge success": GARBAGE,
    "forge next": GARBAGE,
    "forge huge": GARBAGE,
    "forge postponement": GARBAGE,
    "forge copied": GARBAGE,
    "fork": "forbidden system call: clone",
    "close 3": "crashed: the solver exited with status 0",
}
each_fatal_order = pytest.mark.parametrize("order", FATAL, ids=lambda order: order[:20])
reusable_or_not = pytest.mark.parametrize("folder", [UNRULY, UNRULY_FORKED],
                                          ids=["reusable", "forked"])


def has_landlock():
    return b"no Landlock" not in run(SPOOLD, "--config", os.devnull, "--check").stderr


@each_fatal_order
def test_a_probe_that_dies_is_named_and_takes_nothing(order):
    message = failure(spoolctl("solve", "--plugins", UNRULY, stdin=b"probe " + order.encode()))
    assert "(the probe of unruly failed: " in message and FATAL[order] in message


@each_fatal_order
def test_a_constructor_fails_only_its_plugin(tmp_path, order):
    result = solve(BLOCKS_JOB, solver="blocks", folder=unruly_at_load(tmp_path, order))
    assert result.stdout == BLOCKS_RESULT
    assert f"cannot load {tmp_path}/unruly.so: " in result.stderr.decode()
    assert FATAL[order] in result.stderr.decode()


@reusable_or_not
@pytest.mark.parametrize("padding", [0, 100_000], ids=["batched", "large"])
def test_a_job_fails_alone_among_others(spool, padding, folder):
    spool.configure(plugins=folder, workers=1, settle="0ms")
    assert spool.once() == 0
    for i, order in enumerate(FATAL):
        spool.drop(f"unruly/{i:02}-bad", order.encode() + b"\n" * padding)
        for j in range(5):
            spool.drop(f"unruly/{i:02}-good{j}", f"{i} {j}".encode())
    assert spool.once() == 1
    for i, order in enumerate(FATAL):
        assert FATAL[order] in spool.error(f"unruly/{i:02}-bad"), order
        for j in range(5):
            assert spool.result(f"unruly/{i:02}-good{j}") == f"{i} {j}".encode()


@pytest.mark.parametrize("order, limit, message", [
    ("spin", "timeout=200ms", TIMED_OUT),
    (f"raise {signal.SIGSTOP:d}", "timeout=200ms", TIMED_OUT),
    ("flood", "max_output=1M",
     "output too large: the limit is 1M; the setting 'max_output' allows more"),
    ("return 1", "memory=1G", "the solver rejected the input, and gave no reason"),
    ("return 2", "memory=32M", NO_MEMORY),
    ("return 9", "memory=1G", "crashed: the solver returned the unknown status 9"),
    ("chatter-exit", "memory=1G",
     "crashed: the solver exited with status 1; it last printed: enough"),
    pytest.param("eat 40", "memory=32M", NO_MEMORY, marks=needs_memory_limit),
    pytest.param("gulp 40", "memory=32M", NO_MEMORY, marks=needs_memory_limit),
    pytest.param("recurse 6000", "memory=2M", NO_MEMORY.replace("32M", "2M"),
                 marks=needs_memory_limit),
])
@reusable_or_not
def test_limits(order, limit, message, folder):
    assert failure(solve(order, "-o", limit, folder=folder)).endswith(
        f"<stdin>: error: {message}\n")


@pytest.mark.parametrize("order", ["gulp 28", "chatter", "recurse 6000"])
def test_within_the_limits(order):
    def small_stack():
        resource.setrlimit(resource.RLIMIT_STACK,
                           (1 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))
    result = solve(order, "-o", "memory=32M", preexec_fn=small_stack)
    assert (result.returncode, result.stdout) == (0, b"survived")


def test_input_and_output_do_not_count_as_memory():
    data = bytes(range(251)) * 80_000
    assert solve(data, "-o", "memory=1M").stdout == data


def test_a_probe_that_hangs_is_given_up():
    message = failure(spoolctl("solve", "--plugins", UNRULY, stdin=b"probe spin"))
    assert "(the probe of unruly failed: timed out after 2s)" in message


def test_a_constructor_that_hangs_is_given_up(tmp_path):
    result = solve(BLOCKS_JOB, solver="blocks", folder=unruly_at_load(tmp_path, "sleep 1000"))
    assert result.stdout == BLOCKS_RESULT
    assert b"unruly.so: timed out while loading" in result.stderr


@needs_memory_limit
def test_a_constructor_that_eats_memory_is_stopped(tmp_path):
    result = solve("", folder=unruly_at_load(tmp_path, "gulp 1100"))
    assert "unruly.so: out of memory: the limit is 1G" in failure(result, 2)


@pytest.mark.parametrize("stage", ["job", "probe", "constructor"])
def test_nothing_outside_is_touched(tmp_path, stage):
    def attempt(order):
        if stage == "constructor":
            return solve("", folder=unruly_at_load(tmp_path, order))
        if stage == "probe":
            return spoolctl("solve", "--plugins", UNRULY, stdin=f"probe {order}".encode())
        return solve(order)

    kept = tmp_path / "kept"
    kept.write_text("secret")
    for order in (f"create {tmp_path}/made", f"remove {kept}", f"read {kept}"):
        result = attempt(order)
        assert stage == "probe" or result.stdout.endswith(b"Permission denied"), result.stderr
    assert kept.exists() and not (tmp_path / "made").exists()

    with socket.create_server(("127.0.0.1", 0)) as server:
        result = attempt(f"connect {server.getsockname()[1]}")
        assert result.returncode != 0 and b"forbidden system call: socket" in result.stderr
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_constructor_reads_no_file_but_its_own(tmp_path):
    if not has_landlock():
        pytest.skip("this kernel has no Landlock")
    (tmp_path / "kept").write_text("secret")
    unruly_at_load(tmp_path, f"read {tmp_path}/kept")
    assert solve("", folder=tmp_path).stdout == b"Permission denied"
    assert solve("", folder=tmp_path,
                 preexec_fn=without("landlock_create_ruleset")).stdout == b"secret"


@pytest.mark.parametrize("order, call", [("read /etc/ld.so.cache", "openat"),
                                         ("create made", "openat"), ("remove made", "unlinkat")])
def test_without_landlock_a_job_opens_nothing(order, call):
    result = solve(order, folder=UNRULY_FORKED, preexec_fn=without("landlock_create_ruleset"))
    assert f"forbidden system call: {call}" in failure(result)


@pytest.mark.parametrize("order", ["map-code", "map-code writable", "turn-into-code"])
def test_a_plugin_is_refused_executable_memory(order):
    assert solve(order).stdout == b"survivedOperation not permitted"


@reusable_or_not
@pytest.mark.parametrize("order, function", [("crash", "crash"), ("recurse 100000", "descend"),
                                             ("connect 0", "connect_locally")])
def test_a_failure_comes_with_its_stack(order, function, folder):
    stack = failure(solve(order, folder=folder)).partition("; in ")[2]
    assert re.search(rf"\b{function} \(unruly\.c:\d+\), from \w+ \(unruly\.c:\d+\)", stack)
    assert "server" not in stack and "on_crash" not in stack


def test_a_socket_fails_the_job_also_where_the_service_refuses_it_first():
    assert "forbidden system call: socket" in failure(solve("connect 0",
                                                            preexec_fn=without("socket")))


def test_the_daemon_cannot_be_signalled(spool):
    spool.configure(plugins=UNRULY)
    spool.start()
    spool.drop("unruly/a", f"terminate {spool.daemon.pid}".encode())
    assert "forbidden system call: kill" in spool.error("unruly/a")
    spool.drop("b", BLOCKS_JOB)
    assert spool.result("b") == BLOCKS_RESULT


def test_ordinary_libc_and_libm_work():
    result = solve("2.25", solver="ordinary", folder=plugin_folder("ordinary"))
    assert result.stdout.decode().splitlines() == [
        "root 1.5, power 6.20027", "match 1", "C: No such file or directory", "printed 10",
        "1970-01-02 00:00:00, hour 2", "sorted 1 to 262144"], result.stderr


def test_a_failed_assertion_is_quoted():
    message = failure(solve("-1", solver="ordinary", folder=plugin_folder("ordinary")))
    assert "crashed: Aborted (SIGABRT); it last printed: " in message
    assert "Assertion `number >= 0' failed" in message


def test_a_worker_inherits_nothing(spool, tmp_path):
    with (tmp_path / "private").open("w") as private:
        high = fcntl.fcntl(private, fcntl.F_DUPFD, 100)
        spool.start(pass_fds=[private.fileno(), high], env={**os.environ, "TOKEN": "secret"})
        os.close(high)
    spool.drop("puppet/large", b"whoami" + b"\n" * 100_000)
    process = Path("/proc") / spool.result("puppet/large").split()[1].decode()
    descriptors = {fd.name: os.readlink(fd).split(":")[0] for fd in (process / "fd").iterdir()}
    assert descriptors == {"0": os.devnull, "1": "pipe", "2": "pipe", "3": "socket",
                           "4": "/memfd", "5": "socket"}
    assert (process / "environ").read_bytes() == b""
    assert os.readlink(process / "cwd").endswith("/home")
    status = dict(line.split(":\t", 1) for line in (process / "status").read_text().splitlines())
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")
    assert int(status["CapPrm"], 16) == 0


def test_no_worker_outlives_the_daemon(spool):
    spool.configure(workers=2)
    spool.start()
    spool.drop("puppet/busy", b"sleep 100000")
    worker = wait_for_sleeper(spool)
    spool.drop("idle", BLOCKS_JOB)
    spool.result("idle")
    workers = spool.processes()
    assert worker in workers and len(workers) > 1
    spool.stop(signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, workers)), "the workers to end")


def test_without_seccomp_nothing_runs(spool):
    refusal = "no plugin runs without its sandbox: seccomp does not work here"
    kernel = without("seccomp")
    assert refusal in failure(
        spoolctl("solve", "--solver", "blocks", stdin=BLOCKS_JOB, preexec_fn=kernel), 2)
    assert spool.once(preexec_fn=kernel) == 2
    assert refusal in spool.log()


def test_without_landlock_the_daemon_warns(spool):
    assert spool.once(preexec_fn=without("landlock_create_ruleset")) == 0
    assert "this kernel has no Landlock" in spool.log()
