"""spoolctl submit."""
import errno
import os
import pty
import re
import resource
import select
import shutil
import signal
import threading
import time
from contextlib import contextmanager

import pytest
from client import GROUP, MEMBER, as_user, begin, ctl, finish, needs_root, write
from faults import faulty, nth, rule
from harness import BLOCKS_JOB, BLOCKS_RESULT, PATIENCE, SPOOLCTL, run, wait_until

PUPPET = ("--queue", "puppet")


def litter(spool):
    return list((spool.root / "in").rglob(".*"))


@contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


@contextmanager
def waiting_unaware(spool, data):
    """The body runs after the job `a` has ended, and before its `submit --wait` has seen that."""
    spool.start()
    with frozen(spool.daemon):
        client = begin(spool, *PUPPET, "--wait", write(spool, "a", data))
        wait_until((spool.root / "in/puppet/a").exists)
        client.send_signal(signal.SIGSTOP)
    try:
        spool.outcome("puppet/a")
        yield client
    finally:
        client.send_signal(signal.SIGCONT)


def test_a_file_arrives_whole_and_starts_at_once(spool):
    spool.configure(settle="1h")
    spool.start()
    data = b"puppet" + os.urandom(1 << 20)
    result = ctl(spool, "submit", write(spool, "big", data), write(spool, "b", BLOCKS_JOB))
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    assert spool.result("big") == data and spool.result("b") == BLOCKS_RESULT
    assert litter(spool) == []


@pytest.mark.parametrize("count, busy, syncs", [
    (2, False, ["fsync"] * 2), (40, False, ["syncfs"]), (40, True, ["fsync"] * 40)])
def test_copies_are_synced_before_their_renames_and_the_folder_after(spool, count, busy, syncs):
    spool.once()
    files = [write(spool, str(n), b"x") for n in range(count)]
    trace = spool.home / "trace"
    settings = [f"-E{key}={value}" for key, value in faulty(neighbour=busy).items()
                if key in ("LD_PRELOAD", "FAULTS", "FAULTS_DIRTY")]
    result = run("strace", "-o", trace, "-e", "trace=fsync,syncfs,renameat2", *settings, SPOOLCTL,
                 "submit", "--spool", spool.root, *files, cwd=spool.home,
                 env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0"})
    assert result.returncode == 0
    calls = re.findall(r"^(\w+)\(", trace.read_text(), re.M)
    assert calls == [*syncs, *["renameat2"] * count, "fsync"]


def test_a_copy_whose_sync_fails_is_not_placed(spool):
    spool.once()
    files = [write(spool, str(n), b"x") for n in range(40)]
    result = ctl(spool, "submit", *files, env=faulty(
        nth(3, "fail", ("fsync",), f"{spool.root}/in/*/*", errno.EIO), neighbour=True))
    assert result.returncode == 2 and spool.files("in") == []


def test_each_bad_file_is_refused_with_its_cause_and_the_others_go_in(spool):
    spool.once()
    os.mkfifo(spool.home / "fifo")
    bad = {write(spool, "a.tmp", b""): "'ignore'", write(spool, "n" * 201, b""): "200 bytes",
           "missing": "No such file", "own": "a folder", "fifo": "not a regular file",
           write(spool, "blocks", b""): "a folder in in/ has that name"}
    result = ctl(spool, "submit", *bad, write(spool, "n" * 200, b"good"), "no\x1b[2J\n")
    assert result.returncode == 2
    for path, cause in bad.items():
        assert re.search(f"{path}: not submitted: .*{cause}", result.stderr.decode())
    assert rb"no\x1b[2J\n: not submitted" in result.stderr
    assert spool.files("in") == ["n" * 200] and litter(spool) == []


def test_it_goes_by_the_daemons_own_patterns(spool):
    spool.configure(ignore=r"\[* é*")
    spool.start()
    assert ctl(spool, "submit", write(spool, "[x", b"")).returncode == 2
    assert ctl(spool, "submit", write(spool, "été", b"")).returncode == 2
    result = ctl(spool, "submit", *PUPPET, "--wait", write(spool, ".a.tmp", b"taken"))
    assert (result.returncode, result.stdout) == (0, b"taken")


@pytest.mark.parametrize("queue", ["notes", "../out", "gone"])
def test_an_unknown_queue_is_refused(spool, queue):
    spool.configure("[queue gone]\nsolver = puppet\n")
    spool.once()
    spool.configure()
    spool.once()
    (spool.root / "in/notes").mkdir()
    result = ctl(spool, "submit", "--queue", queue, write(spool, "a", b"x"))
    assert result.returncode == 2 and b"unknown queue" in result.stderr
    assert b"blocks" in result.stderr and spool.files("in") == spool.files("out") == []


def test_a_waiting_file_is_never_replaced(spool):
    spool.once()
    first = ctl(spool, "submit", write(spool, "1/a", b"first"))
    assert first.returncode == 0 and b"no daemon is running" in first.stderr
    second = ctl(spool, "submit", write(spool, "2/a", b"second"))
    assert second.returncode == 2 and b"still waiting" in second.stderr
    assert (spool.root / "in/a").read_bytes() == b"first" and litter(spool) == []


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_leaves_nothing_behind(spool, how):
    spool.start()
    with open(spool.root / "in/a", "wb"):
        client = begin(spool, "--wait", write(spool, "a", b"x"), write(spool, "b", b"y"),
                       preexec_fn=lambda: signal.signal(how, signal.SIG_DFL))
        wait_until(lambda: len(spool.files("in")) == 3, "the copies")
        client.send_signal(how)
        code, _, errors = finish(client)
        assert code == -how and b"0 of 2 files were submitted" in errors
        assert spool.files("in") == ["a"] and litter(spool) == []


def test_a_copy_that_does_not_fit_is_removed(spool):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    spool.once()
    result = ctl(spool, "submit", write(spool, "big", bytes(2000)), write(spool, "small", b"x"),
                 preexec_fn=limit)
    assert result.returncode == 2 and b"big: not submitted: cannot copy it" in result.stderr
    assert spool.files("in") == ["small"] and litter(spool) == []


def test_a_file_that_is_open_for_writing_is_refused(spool):
    spool.once()
    with (spool.home / "open").open("wb", buffering=0) as file:
        file.write(b"half")
        result = ctl(spool, "submit", "open", write(spool, "closed", b"whole"))
    assert result.returncode == 2 and b"open: not submitted: a program has it open" in result.stderr
    assert spool.files("in") == ["closed"] and litter(spool) == []


@pytest.mark.parametrize("change", ["appended to", "overwritten", "opened"])
def test_a_file_that_changes_during_the_copy_is_refused(spool, change):
    spool.once()
    path = spool.home / write(spool, "a", b"half")
    os.utime(path, (1, 1))
    client = begin(spool, path, env=faulty(rule("delay", ("write",), "*/.submit-*", 1000)))
    assert b"fault: delay" in client.stderr.readline()
    with frozen(client):
        file = path.open("ab" if change == "appended to" else "r+b")
        if change != "opened":
            file.write(b"more")
            file.close()
    code, _, errors = finish(client)
    file.close()
    assert code == 2 and b"still writing" in errors
    assert spool.files("in") == [] and litter(spool) == []


@needs_root
def test_another_users_file_must_have_been_unchanged_for_a_while(spool):
    """No lease can be had on it."""
    def write_on():
        while not over.wait(2):
            file.write(b"more")
    spool.start(group=GROUP)
    over = threading.Event()
    with (spool.home / "open").open("wb", buffering=0) as file:
        threading.Thread(target=write_on).start()
        try:
            result = as_user(spool, "submit", *PUPPET, "open")
        finally:
            over.set()
    assert result.returncode == 2 and b"still writing" in result.stderr
    assert spool.files("in") == spool.files("out") == []

    written = int(time.time()) - 13
    os.utime(spool.home / write(spool, "a", b"whole"), (written, written))
    result = as_user(spool, "submit", *PUPPET, "--wait", "own/a")
    assert (result.returncode, result.stdout) == (0, b"whole") and time.time() > written + 14.9


@pytest.mark.parametrize("queue, limit", [("", 3000), ("puppet", 3000), ("blocks", 1000),
                                          ("roomy", 9000)])
def test_a_file_over_max_input_is_refused_before_it_is_copied(spool, queue, limit):
    spool.configure("[queue puppet]\nmax_input = 3000\n"
                    "[queue roomy]\nsolver = puppet\nmax_input = 9000\n", max_input=1000)
    spool.once()
    result = ctl(spool, "submit", "--queue", queue, write(spool, "over", bytes(limit + 1)),
                 write(spool, "fits", bytes(limit)),
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert result.returncode == 2
    assert re.search(f"over: not submitted: .* {limit}.*'max_input'", result.stderr.decode())
    assert spool.files("in") == [os.path.join(queue, "fits")]


def test_links_in_the_spool_are_not_followed_and_the_users_own_are(spool):
    spool.once()
    secret = spool.home / write(spool, "secret", b"secret")
    (spool.root / "out/a.out").symlink_to(secret)
    (spool.root / "out/folder").symlink_to(secret.parent)
    for path in ("spool/out/a.out", "spool/out/folder/secret"):
        result = ctl(spool, "submit", path)
        assert result.returncode == 2 and b"not followed" in result.stderr
    (spool.root / "in/puppet").rmdir()
    (spool.root / "in/puppet").symlink_to(secret.parent)
    assert ctl(spool, "submit", *PUPPET, write(spool, "x/b", b"")).returncode == 2
    assert sorted(os.listdir(secret.parent)) == ["secret", "x"]

    (spool.home / "mine").symlink_to("own/secret")
    assert ctl(spool, "submit", "mine").returncode == 0
    assert (spool.root / "in/mine").read_bytes() == b"secret"


@needs_root
def test_a_members_private_file_becomes_readable_for_the_daemon(spool):
    spool.configure(settle="10ms")
    spool.start(group=GROUP)
    (spool.root / "in/puppet").chmod(0o770)  # As under a sandbox that refuses set-group-ID.
    os.chown(spool.home / write(spool, "a", b"mine"), MEMBER, MEMBER)
    result = as_user(spool, "submit", *PUPPET, "--wait", "own/a")
    assert (result.returncode, result.stdout) == (0, b"mine")
    filed = (spool.root / "done" / spool.files("done")[0]).stat()
    assert (filed.st_gid, filed.st_mode & 0o7777) == (GROUP, 0o640)
    outsider = as_user(spool, "submit", "own/a", groups=())
    assert outsider.returncode == 2 and b"members of the daemon's group" in outsider.stderr


def test_wait_prints_results_in_order_and_errors_apart(spool):
    spool.start()
    files = [write(spool, "slow", b"sleep 200\n"), write(spool, "bad", b"fail"),
             write(spool, "raw", b"\0\xff\x1b"), write(spool, "empty", b"")]
    result = ctl(spool, "submit", *files, "--wait", *PUPPET)
    assert (result.returncode, result.stdout) == (1, b"sleep 200\n\0\xff\x1b")
    assert result.stderr.decode() == spool.error("puppet/bad")


def test_wait_with_a_name_that_was_used_before_and_comes_many_times(spool):
    spool.start()
    spool.drop("puppet/a", b"stale")
    spool.outcome("puppet/a")
    texts = [b"sleep 100\n", *(b"%d\n" % n for n in range(10))]
    files = [write(spool, f"{n}/a", text) for n, text in enumerate(texts)]
    result = ctl(spool, "submit", *PUPPET, "--wait", *files)
    assert (result.returncode, result.stdout) == (0, b"".join(texts))


def test_clients_that_share_one_name_each_get_their_own(spool):
    spool.start()
    texts = [b"fail" if n % 4 == 0 else b"%d" % n for n in range(12)]
    clients = [begin(spool, *PUPPET, "--wait", write(spool, f"{n}/a", text))
               for n, text in enumerate(texts)]
    assert [finish(client)[:2] for client in clients] == [
        (1, b"") if text == b"fail" else (0, text) for text in texts]


@pytest.mark.parametrize("busy", [False, True])
def test_thousands_of_files(spool, busy):
    spool.start()
    texts = [b"%d\n" % n for n in range(2000)]
    files = [write(spool, str(n), text) for n, text in enumerate(texts)]
    result = ctl(spool, "submit", *PUPPET, "--wait", *files, env=faulty(neighbour=busy),
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert (result.returncode, result.stdout) == (0, b"".join(texts))


def drop_again(spool):
    spool.drop("puppet/a", b"theirs")
    wait_until(lambda: len(spool.files("done")) == 2 and spool.files("work/jobs") == [])


def test_wait_finds_a_result_that_has_been_set_aside(spool):
    with waiting_unaware(spool, b"mine") as client:
        drop_again(spool)
    assert finish(client) == (0, b"mine", b"")


def test_wait_finds_a_result_whose_time_the_mount_has_rounded(spool):
    with waiting_unaware(spool, b"mine") as client:
        os.utime(spool.outcome("puppet/a"), (1, 1))
    assert finish(client) == (0, b"mine", b"")


@pytest.mark.parametrize("data, code", [(b"mine", 2), (b"fail", 1)])
def test_wait_says_that_a_consumer_took_the_outcome(spool, data, code):
    with waiting_unaware(spool, data) as client:
        spool.outcome("puppet/a").unlink()
    result = finish(client)
    assert result[:2] == (code, b"") and b"another program has taken" in result[2]


@pytest.mark.parametrize("impostor", ["later result", "link", "fifo"])
def test_wait_takes_nothing_else_for_its_result(spool, impostor):
    with waiting_unaware(spool, b"mine") as client:
        path = spool.outcome("puppet/a")
        path.rename(spool.home / "taken")
        if impostor == "link":
            path.symlink_to(spool.home / "taken")
        elif impostor == "fifo":
            os.mkfifo(path)
        else:
            drop_again(spool)
    code, out, errors = finish(client)
    assert (code, out) == (2, b"") and b"another program has taken" in errors


def test_wait_lets_no_error_file_drive_the_terminal(spool):
    with waiting_unaware(spool, b"fail") as client:
        spool.outcome("puppet/a").write_bytes(b"\x1b[2J\\x00\n")
    assert finish(client) == (1, b"", b"\\x1b[2J\\x00\n")


def test_wait_says_that_its_file_was_removed(spool):
    spool.start()
    with frozen(spool.daemon):
        client = begin(spool, "--wait", write(spool, "a", b"x"))
        wait_until((spool.root / "in/a").exists)
        (spool.root / "in/a").unlink()
    code, _, errors = finish(client)
    assert code == 2 and b"removed or changed" in errors


def test_wait_gives_up_without_a_daemon_and_keeps_the_file(spool):
    spool.once()
    result = ctl(spool, "submit", "--wait", write(spool, "a", b"x"))
    assert result.returncode == 2 and b"error: no daemon is running" in result.stderr
    assert spool.files("in") == ["a"]


def test_wait_outlasts_a_restart(spool):
    spool.start()
    client = begin(spool, *PUPPET, "--wait", write(spool, "a", b"sleep 500"))
    wait_until(lambda: spool.files("work/jobs") or spool.files("done"))
    with frozen(client):
        spool.stop(signal.SIGKILL)
        spool.start()
    assert finish(client)[:2] == (0, b"sleep 500")


def test_wait_ends_when_its_queue_is_configured_away(spool):
    spool.configure("[queue q]\nsolver = puppet\n")
    spool.start()
    assert ctl(spool, "submit", "--queue", "q", write(spool, "1/a", b"sleep 50000")).returncode == 0
    wait_until(lambda: spool.files("work/jobs"))
    client = begin(spool, "--queue", "q", "--wait", write(spool, "2/a", b"behind"))
    wait_until((spool.root / "in/q/a").exists)
    spool.configure()
    assert spool.reload()
    code, _, errors = finish(client)
    assert code == 2 and b"no longer exists" in errors


def test_progress_is_shown_on_a_terminal_and_then_erased(spool):
    spool.start()
    master, terminal = pty.openpty()
    with frozen(spool.daemon):
        client = begin(spool, *PUPPET, "--wait", write(spool, "a", b"a"), write(spool, "b", b"b"),
                       stderr=terminal, env={**os.environ, "TERM": "xterm"})
        shown = b""
        while b"] 0 of 2 finished" not in shown:
            assert select.select([master], [], [], PATIENCE)[0]
            shown += os.read(master, 4096)
    assert finish(client)[:2] == (0, b"ab")
    while not shown.endswith(b"\r\x1b[K"):
        assert select.select([master], [], [], PATIENCE)[0]
        shown += os.read(master, 4096)
    os.close(master)
    os.close(terminal)


def test_what_is_no_spool_is_left_untouched(spool):
    spool.root.mkdir()
    result = ctl(spool, "submit", write(spool, "a", b"x"))
    assert result.returncode == 2 and b"no spoold has run" in result.stderr
    assert os.listdir(spool.root) == []
    shutil.rmtree(spool.root)
    assert ctl(spool, "submit", "own/a").returncode == 2 and not spool.root.exists()
