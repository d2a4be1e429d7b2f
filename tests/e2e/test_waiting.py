"""What `submit --wait` says while it waits, when it gives up, and what it does not read."""
import contextlib
import errno
import os
import signal
import subprocess

import pytest
from client import await_reasons, begin, ctl, finish, history, queue_status, succeed, write
from disks import need_program, spool_on, spool_on_image
from faults import RENAMES, faulty, rule
from harness import PATIENCE, SPOOLCTL, children, wait_until
from test_submit import PUPPET, frozen


@pytest.mark.parametrize("name, reason", [("a", "behind"), ("b", "queued")])
def test_it_says_why_a_job_waits_in_the_words_of_status(spool, name, reason):
    spool.configure(workers=1)
    spool.start()
    spool.drop("puppet/a", b"sleep 50000")
    await_reasons(spool, "puppet", "running", {"a": "claimed"})
    client = begin(spool, *PUPPET, "--wait", write(spool, name, b"x"))
    await_reasons(spool, "puppet", "waiting", {name: reason})
    [file] = queue_status(spool, "puppet")["files"]["waiting"]
    said = client.stderr.readline().decode()
    client.terminate()
    finish(client)
    assert said == f"spoolctl: own/{name}: waiting: {file['detail']}\n"


def test_it_says_why_a_job_is_postponed(spool):
    spool.start(wrapper=("prlimit", "--fsize=100000"))
    client = begin(spool, *PUPPET, "--wait", write(spool, "a", b"emit 200000"))
    assert any(b"own/a: waiting: it will be tried again" in line and b"File too large" in line
               for line in client.stderr)
    client.terminate()
    finish(client)


def test_a_timeout_takes_what_is_finished_and_leaves_the_rest(spool):
    spool.configure(workers=2)
    spool.start()
    with frozen(spool.daemon):
        client = begin(spool, *PUPPET, "--wait", "--timeout", "2s",
                       write(spool, "slow", b"sleep 50000"), write(spool, "quick", b"quick"))
        wait_until((spool.root / "in/puppet/quick").exists)
        client.send_signal(signal.SIGSTOP)
    spool.outcome("puppet/quick")
    client.send_signal(signal.SIGCONT)
    code, out, errors = finish(client)
    assert (code, out) == (2, b"quick") and len(spool.files("work/jobs")) == 1
    assert b"own/slow: not finished: the daemon is working on it" in errors
    assert b"timed out; 1 of 2 jobs" in errors


def test_a_timeout_also_ends_the_wait_for_a_name(spool):
    spool.start()
    with open(spool.root / "in/a", "wb"):
        await_reasons(spool, "", "waiting", {"a": "writer"})
        result = ctl(spool, "submit", "--wait", "--timeout", "100ms", write(spool, "a", b"x"))
        assert result.returncode == 2 and b"still waiting" in result.stderr
        client = begin(spool, "--wait", "own/a")
        assert client.stderr.readline().endswith(b"in/: a program has it open for writing\n")
        client.terminate()
        finish(client)


@pytest.mark.parametrize("flags", [("--timeout", "5s"), ("--wait", "--timeout", "soon")])
def test_a_timeout_that_means_nothing_is_refused(spool, flags):
    spool.once()
    result = ctl(spool, "submit", *flags, write(spool, "a", b"x"))
    assert result.returncode == 2 and b"--timeout" in result.stderr and spool.files("in") == []


@pytest.fixture(params=["plain", "coarse", "fuse"])
def mounted(request, spool):
    if request.param == "fuse":
        need_program("bindfs")
        (spool.home / "below").mkdir()
    with {"plain": contextlib.nullcontext,
          "coarse": lambda: spool_on_image(spool, "ext4", 32, ("-I", "128")),
          "fuse": lambda: spool_on(spool, "bindfs", spool.home / "below")}[request.param]():
        yield spool


def wait_unaware(spool, count, meanwhile, outcome="puppet/{}.out"):
    """Submits files, and lets `submit` go on only after their jobs and `meanwhile`. Gives what
    finish() does, and whether it listed done/."""
    trace, names = spool.config.with_name("trace"), [f"a{n}" for n in range(count)]
    files = [write(spool, name, b"mine") for name in names]
    outcomes = [spool.root / "out" / outcome.format(name) for name in names]
    spool.start()
    with frozen(spool.daemon):
        tracer = subprocess.Popen(
            ["strace", "-y", "-o", trace, "-e", "trace=getdents64", SPOOLCTL, "submit", "--spool",
             spool.root, *PUPPET, "--wait", *files], cwd=spool.home, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
        wait_until(lambda: sorted(os.listdir(spool.root / "in/puppet")) == sorted(names))
        [client] = children(tracer.pid)
        os.kill(client, signal.SIGSTOP)
        wait_until(lambda: "stopped by SIGSTOP" in trace.read_text())
    try:
        wait_until(lambda: all(path.exists() for path in outcomes))
        meanwhile(outcomes)
    finally:
        os.kill(client, signal.SIGCONT)
    return *finish(tracer), "/done/puppet>" in trace.read_text()


@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("taken", [False, True])
def test_it_does_not_read_done(mounted, count, taken):
    code, out, errors, listed = wait_unaware(
        mounted, count, lambda outcomes: taken and [path.unlink() for path in outcomes])
    assert (code, out, listed) == ((2, b"", False) if taken else (0, b"mine" * count, False))
    assert errors.count(b"another program has taken") == count * taken


def test_it_takes_no_later_result_of_its_name_for_its_own(mounted):
    def replace(outcomes):
        outcomes[0].unlink()
        mounted.drop("puppet/a0", b"theirs")
        assert mounted.result("puppet/a0") == b"theirs"
    code, out, _, listed = wait_unaware(mounted, 1, replace)
    assert (code, out, listed) == (2, b"", False)


def test_it_keeps_track_when_done_is_rotated(spool):
    def rotate(outcomes):
        done = spool.root / "done/puppet"
        done.rename(done.with_name("old")).rename(done)
        outcomes[0].unlink()
        spool.drop("puppet/a0", b"theirs")
        os.utime(spool.outcome("puppet/a0"), (1, 1))
    code, out, _, listed = wait_unaware(spool, 20, rotate)
    assert (code, out, listed) == (2, b"mine" * 19, False)


NEXT = "next = b\n[queue b]\nsolver = puppet\nnext = a\n[queue a]\nsolver = puppet\nprefix = +\n"


@pytest.mark.parametrize("keys, outcome, result", [
    ("output = {name}.json\n", "puppet/{}.json", b"mine"),
    (NEXT, "a/{}.out", b"+mine"),
    (f"output = {{name}}.1\n{NEXT}output = {{name}}.2\n", "a/{}.1.2", b"+mine")],
    ids=["renamed", "chained", "both"])
def test_it_finds_a_result_that_is_renamed_or_chained(mounted, keys, outcome, result):
    mounted.configure(f"[queue puppet]\n{keys}")
    assert wait_unaware(mounted, 3, lambda _: None, outcome) == (0, result * 3, b"", False)


def test_it_takes_no_other_inputs_result_of_one_name_for_its_own(mounted):
    def replace(outcomes):
        outcomes[0].unlink()
        mounted.drop("puppet/a0.other", b"your")
        wait_until(outcomes[0].exists)
    mounted.configure("[queue puppet]\noutput = {stem}.json\n")
    assert wait_unaware(mounted, 1, replace, "puppet/{}.json")[:2] == (2, b"")


@pytest.mark.parametrize("data", [b"mine", b"fail"])
def test_it_waits_for_a_job_that_it_first_finds_between_commit_and_publication(spool, data):
    spool.start(env=faulty(rule("fail", RENAMES, "*[0-9]+a.*", errno.EIO)))
    with frozen(spool.daemon):
        client = begin(spool, *PUPPET, "--wait", write(spool, "a", data))
        wait_until((spool.root / "in/puppet/a").exists)
        client.send_signal(signal.SIGSTOP)
    wait_until(lambda: spool.files("done") + spool.files("failed"))
    client.send_signal(signal.SIGCONT)
    said = client.stderr.readline()
    client.terminate()
    finish(client)
    assert b"own/a: waiting: it will be tried again" in said


def test_a_reload_does_not_hide_a_result(spool):
    def rename_results(_):
        spool.configure("[queue puppet]\noutput = {name}.new\n")
        assert spool.reload()
        wait_until(lambda: "{name}.new" in (spool.root / "work/status.json").read_text())
    spool.configure("[queue puppet]\noutput = {name}.old\n")
    assert wait_unaware(spool, 1, rename_results, "puppet/{}.old")[:2] == (0, b"mine")


def test_it_follows_a_chain_that_is_set_up_while_it_waits(spool):
    spool.start()
    succeed(spool, "pause", "puppet")
    client = begin(spool, *PUPPET, "--wait", write(spool, "a", b"mine"))
    wait_until((spool.root / "in/puppet/a").exists)
    spool.configure(f"[queue puppet]\n{NEXT}")
    assert spool.reload()
    succeed(spool, "resume", "puppet")
    assert finish(client)[:2] == (0, b"+mine")


@pytest.mark.parametrize("order", ["cdb", "dbc", "bdc"])
def test_it_follows_a_chain_that_is_rearranged_while_it_waits(spool, order):
    """The last step is held up, so the client must keep track of a job that is under way."""
    def chain(queues):
        steps = [*queues, "last"]
        spool.configure(f"[queue puppet]\nnext = {steps[0]}\n[queue last]\nsolver = puppet\n"
                        + "".join(f"[queue {name}]\nsolver = puppet\nprefix = {name}\n"
                                  f"next = {after}\n" for name, after in zip(steps, steps[1:])))
    chain("bc")
    spool.start()
    succeed(spool, "pause", "puppet", "last")
    client = begin(spool, *PUPPET, "--wait", write(spool, "a", b"mine"))
    wait_until((spool.root / "in/puppet/a").exists)
    with frozen(client):
        chain(order)
        assert spool.reload()
        succeed(spool, "resume", "puppet")
        wait_until(lambda: len(history(spool)) == 4)
    assert b"own/a: waiting: " in client.stderr.readline()
    succeed(spool, "resume", "last")
    assert finish(client)[:2] == (0, order[::-1].encode() + b"mine")


def test_it_finds_a_result_whose_record_has_expired(spool):
    spool.configure("[queue puppet]\nnext = b\n[queue b]\nsolver = puppet\nkeep = 1s\n")

    def await_expiry(_):
        wait_until(lambda: not os.listdir(spool.root / "done/b"))
    assert wait_unaware(spool, 2, await_expiry, "b/{}.out")[:2] == (0, b"mine" * 2)


def test_it_names_keep_if_that_has_removed_the_proof(spool):
    spool.configure(keep="1s")
    code, out, errors, _ = wait_unaware(
        spool, 1, lambda _: wait_until(lambda: not os.listdir(spool.root / "done/puppet")))
    assert (code, out) == (2, b"") and b"'keep'" in errors


def test_a_submitted_file_needs_no_marker_on_any_mount(mounted):
    mounted.configure("[queue puppet]\nmarker = .done\n")
    mounted.start()
    result = ctl(mounted, "submit", *PUPPET, "--wait", "--timeout", f"{PATIENCE}s",
                 write(mounted, "a", b"mine"))
    assert (result.returncode, result.stdout) == (0, b"mine")
