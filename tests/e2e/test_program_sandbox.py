"""What a program cannot do. Each attempt is on the test's own file, listener or process."""
import os
import re
import signal
import socket
import subprocess

import pytest
from disks import need_mount_namespace, need_program
from harness import SPOOLCTL, SPOOLD, is_alive, run, spoolctl, wait_until
from plugins import failure, solve, unruly_at_load
from programs import BASH, PYTHON, needs_landlock, output, section, solve_with

pytestmark = needs_landlock

ATTEMPT = """
import ctypes, fcntl, mmap, os, resource, signal, socket, struct, sys
libc = ctypes.CDLL(None, use_errno=True)
def call(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "")
path = {path!r}
for attempt in {attempts!r}:
    try:
        eval(attempt)
        print(attempt)
    except OSError:
        pass
"""

CHANGES = [
    "open(path, 'w')", "open(path, 'a')", "open(path, 'r+')", "open(path + '.new', 'x')",
    "os.open(path, os.O_RDONLY | os.O_TRUNC)", "os.open(path, 3 | os.O_TRUNC)",
    "os.open(path, os.O_RDONLY | os.O_CREAT | os.O_TRUNC)",
    "call(libc.syscall(437, -100, path.encode(), struct.pack('QQQ', os.O_TRUNC, 0, 0), 24))",
    "os.truncate(path, 0)", "os.chmod(path, 0o777)", "os.utime(path, (0, 0))", "os.utime(path)",
    "call(libc.syscall(452, -100, path.encode(), 0o777, 0))",
    "os.chown(path, os.getuid(), os.getgid())", "os.setxattr(path, 'user.a', b'')",
    "os.chmod(os.open(path, 0), 0o777)", "os.utime(os.open(path, 0), (0, 0))",
    "os.chmod(f'/proc/self/fd/{os.open(path, os.O_PATH)}', 0o777)",
    "open(f'/proc/self/fd/{os.open(path, 0)}', 'w')",
    "os.chmod('kept', 0o777, dir_fd=os.open(os.path.dirname(path), os.O_PATH))",
    "os.symlink(path, 's') or os.chmod('s', 0o777)", "os.truncate('s', 0)", "os.utime('s', (0, 0))",
    "os.chmod(os.getcwd() + '/../../..' + '/..' * 20 + path, 0o777)", "os.chmod('..', 0o777)",
    "os.link(path, 'l')", "os.rename(path, 'r')", "os.unlink(path)", "os.mkdir(path + '.d')",
    "fcntl.ioctl(os.open(path, 0), 0x40086602, struct.pack('l', 0x80040))",  # FS_IOC_SETFLAGS
    "fcntl.fcntl(os.open(path, 0), fcntl.F_SETLEASE, fcntl.F_RDLCK)",
    "mmap.mmap(os.open(path, 0), 1, mmap.MAP_SHARED, mmap.PROT_WRITE)",
]


def attempts(spool, path, *expressions, **keys):
    """Those that succeed."""
    script = ATTEMPT.format(path=str(path), attempts=expressions)
    return output(solve_with(spool, PYTHON, script, keys=keys)).splitlines()


def fingerprint(path):
    status = path.stat()
    return path.read_text(), status.st_mode, status.st_mtime_ns, status.st_ctime_ns


@pytest.fixture
def kept(tmp_path):
    (tmp_path / "user").mkdir()
    (tmp_path / "user/kept").write_text("secret")
    return tmp_path / "user/kept"


@pytest.fixture
def temporary(tmp_path):
    (tmp_path / "tmp").mkdir()
    return tmp_path / "tmp"


@pytest.mark.parametrize("readable", [False, True])
def test_nothing_outside_is_changed(spool, kept, readable):
    before = fingerprint(kept)
    reading = ["open(path).read()", "os.listdir(os.path.dirname(path))"]
    keys = {"read": kept.parent} if readable else {}
    assert attempts(spool, kept, *reading, *CHANGES, **keys) == (reading if readable else [])
    assert fingerprint(kept) == before and os.listdir(kept.parent) == ["kept"]


@pytest.mark.parametrize("abi, rights", [(1, 0x1fff), (2, 0x3fff), (7, 0x3fff)])
def test_the_guards_hold_with_no_right_beyond_landlock_2(spool, kept, tmp_path, abi, rights):
    need_program("strace")
    before = fingerprint(kept)
    spool.configure(section(PYTHON, read=kept.parent), plugins=None)
    result = run("strace", "-f", "-Xraw", "-o", tmp_path / "trace", "-elandlock_create_ruleset",
                 f"-einject=landlock_create_ruleset:retval={abi}:when=1", SPOOLCTL, "solve",
                 "--config", spool.config, "--solver", "p", env={"ASAN_OPTIONS": "detect_leaks=0"},
                 stdin=ATTEMPT.format(path=str(kept), attempts=CHANGES).encode())
    assert output(result) == "" and fingerprint(kept) == before
    # Newer headers have more fields, which must be 0.
    asked = re.findall(r"\(\{handled_access_fs=(\w+)(?:, \w+=0)*\}",
                       (tmp_path / "trace").read_text())
    assert set(asked) == {hex(rights)}


def test_a_readable_tree_still_hides_the_spool_the_settings_and_the_secrets(spool, kept, temporary):
    (spool.home / "user/token").write_text("secret")
    assert spool.once() == 0
    (spool.root / "out/other").write_text("secret")
    (temporary / "spoold-scratch.other").mkdir(mode=0o700)
    (temporary / "spoold-scratch.other/file").write_text("secret")
    busy = os.open(temporary / "spoold-scratch.other", os.O_RDONLY)
    subprocess.run(["flock", str(busy)], pass_fds=[busy], check=True)
    (spool.home / "link").symlink_to(spool.config)
    spool.configure(section(BASH, read=spool.home) + "[cluster]\ntoken_file = user/token\n")
    result = spoolctl("solve", "--config", spool.config, "--solver", "p",
                      env={"TMPDIR": str(temporary)}, stdin=f"""cd {spool.home}
        for f in user/* spoold.conf link spool/out/other tmp/spoold-scratch.other/file; do
            cat $f >/dev/null && echo $f; done; ls spool/out tmp/*other; :""".encode())
    os.close(busy)
    assert output(result).split() == ["user/kept"]
    assert (temporary / "spoold-scratch.other/file").exists()
    assert "no solver may read the spool" in failure(
        solve_with(spool, "/bin/cat", keys={"read": spool.root / "out"}), 2)


def test_a_plugin_cannot_read_settings_that_lie_among_the_systems_files(spool, tmp_path):
    need_mount_namespace()
    unruly_at_load(tmp_path, "read /usr/local/share/spoold.conf")
    assert solve("", folder=tmp_path).stdout == b"No such file or directory"
    script = f"""mount -t tmpfs none /usr/local/share; cd /usr/local/share; echo '#' >spoold.conf
        {SPOOLCTL} solve --plugins {tmp_path} --solver unruly
        {SPOOLCTL} solve --plugins {tmp_path} --solver unruly --config spoold.conf"""
    assert output(run("unshare", "-m", "sh", "-ec", script)) == "#\nPermission denied"


def test_out_leads_to_no_other_file(spool, kept):
    assert "left no file" in failure(solve_with(spool, f"/bin/ln -s {kept} {{out}}"))


def test_a_result_that_is_written_cannot_be_changed(spool):
    """With no spool, a large one is kept beside the scratch folder."""
    result = solve_with(spool, PYTHON, """import os
print("x" * 999_999, flush=True)
for fd in range(40):
    try:
        os.truncate(f"/proc/{os.getppid()}/fd/{fd}", 0)
    except OSError:
        pass""")
    assert set(output(result)) == {"x", "\n"}


def test_no_listener_is_reached(spool, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as tcp, \
            socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagrams, \
            socket.socket(socket.AF_UNIX) as local:
        name = f"\0{tmp_path}"
        datagrams.bind(name + "d")
        local.bind(name)
        local.listen()
        assert attempts(spool, name, f"socket.create_connection({tcp.getsockname()})",
                        "socket.socket(socket.AF_UNIX).connect(path)",
                        "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', path + 'd')",
                        "socket.socketpair()[0].connect(path)") == []


def test_no_other_process_is_reached(spool):
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as other:
        try:
            assert attempts(
                spool, "", *(attempt.replace("PID", str(other.pid)) for attempt in [
                    "os.kill(PID, 15)", "os.killpg(PID, 15)", "call(libc.tgkill(PID, PID, 15))",
                    "call(libc.sigqueue(PID, 15, 0))", "os.kill(os.getppid(), 0)",
                    "signal.pidfd_send_signal(os.pidfd_open(PID), 15)",
                    "fcntl.fcntl(0, fcntl.F_SETOWN, PID)", "os.sched_setaffinity(PID, {0})",
                    "resource.prlimit(PID, resource.RLIMIT_CPU, (0, 0))",
                    "os.setpriority(os.PRIO_PROCESS, PID, 5)", "open('/proc/PID/cmdline')",
                    "call(libc.ptrace(0x4206, PID, 0, 0))"])) == []
            assert other.poll() is None
        finally:
            other.kill()


def test_no_descendant_outlives_the_job_or_holds_it_up(spool):
    lines = output(solve_with(spool, BASH, """sleep 600 & echo $!
        (setsid nohup sleep 600 & echo $!); set -m; sleep 600 & echo $!""")).split()
    assert len(lines) == 3 and not any(map(is_alive, lines))


def start_busy(spool, temporary):
    """Returns the processes of a job that has made a file and a child."""
    spool.configure(section(BASH), settle="0ms", workers=1)
    spool.start(env={"TMPDIR": str(temporary)})
    spool.drop("p/a", b"(setsid sleep 600 &); touch started; sleep 600")
    started, = wait_until(lambda: list(temporary.glob("*/home/started")))
    assert started.parents[1].stat().st_mode & 0o777 == 0o700
    return spool.processes()


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_when_the_daemon_ends(spool, temporary, how):
    processes = start_busy(spool, temporary)
    spool.stop(how)
    wait_until(lambda: not any(map(is_alive, processes)) and not os.listdir(temporary))


def test_nothing_is_left_when_the_daemon_and_its_workers_are_killed(spool, temporary):
    processes = start_busy(spool, temporary)
    spool.daemon.send_signal(signal.SIGSTOP)
    for worker in spool.workers():
        os.kill(worker, signal.SIGKILL)
    spool.stop(signal.SIGKILL)
    wait_until(lambda: not any(map(is_alive, processes)))
    assert os.listdir(temporary)
    run(SPOOLD, "--config", spool.config, "--check", env={"TMPDIR": str(temporary)})
    assert not os.listdir(temporary)


def test_a_hostile_scratch_folder_is_removed_and_no_link_followed(spool, kept, temporary):
    script = f"""import os
os.symlink("{kept.parent}", "link"); os.mkfifo("fifo")
os.makedirs("shut/in"); open("shut/in/file", "w"); os.chmod("shut/in", 0); os.chmod("shut", 0)
for _ in range(3000):
    os.mkdir("d"); os.chdir("d")"""
    solve_with(spool, PYTHON, script, env={"TMPDIR": str(temporary)})
    assert os.listdir(temporary) == [] and kept.exists()


SMALL = ("-o", "memory=64M", "-o", "max_input=1M", "-o", "max_output=1M")
SCRATCH = "scratch folder too large: the limit is 66M"


@pytest.mark.parametrize("command, script, message", [
    (BASH, "yes", "output too large: the limit is 1M"),
    ("/bin/sh -c 'head -c 2M /dev/zero >{out}'", "", "output too large: the limit is 1M"),
    (PYTHON, "bytearray(70 << 20)", "MemoryError"),
    (BASH, "for i in 1 2 3; do /usr/bin/python3 -c 'a = b\"x\" * (30 << 20); input()' "
           "< <(sleep 600) & done; wait", "out of memory: the limit is 64M"),
    (BASH, "for i in {1..300}; do sleep 600 & done; wait", "too many processes and threads"),
    (BASH, "exec head -c 70M /dev/zero >large", SCRATCH),
    (BASH, "for i in 1 2 3; do head -c 30M /dev/zero >$i; done; sleep 600", SCRATCH),
    (BASH, "exec 3>a 4>b; rm a b; head -c 40M /dev/zero | tee /dev/fd/3 >&4; sleep 600", SCRATCH),
    (BASH, "mkdir -p $(printf 'd/%.0s' {1..101}); sleep 600", SCRATCH),
], ids=["output", "out", "memory", "memory-sum", "processes", "file", "files", "unlinked", "depth"])
def test_limits(spool, command, script, message):
    limits = SMALL[2:] if "processes" in message else SMALL
    assert message in failure(solve_with(spool, command, script, *limits))


def test_a_timeout_ends_the_whole_job(spool, temporary):
    result = solve_with(spool, BASH, "touch made; sleep 600 & wait", "-o", "timeout=300ms",
                        env={"TMPDIR": str(temporary)})
    assert "timed out after 300ms" in failure(result)
    assert not os.listdir(temporary)


def test_a_full_scratch_disk_postpones_the_job(spool, temporary):
    need_mount_namespace()
    spool.configure(section("/bin/sh -c 'head -c 9M /dev/zero >file'"), plugins=None)
    result = run("unshare", "-m", "sh", "-ec", f"""mount -t tmpfs -o size=1M none {temporary}
        TMPDIR={temporary} {SPOOLCTL} solve --config {spool.config} --solver p""")
    assert "cannot write in the scratch folder: No space left" in failure(result, 2)
