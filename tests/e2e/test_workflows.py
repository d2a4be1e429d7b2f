"""A queue's keys `recursive`, `marker`, `output` and `next`, and the ACLs of results."""
import datetime
import gzip
import hashlib
import itertools
import json
import os
import re
import shutil
import signal

import pytest
from client import (GROUP, MEMBER, await_reasons, ctl, needs_root, queue_status, reasons, status,
                    write)
from faults import CHANGES, SYNCS, acts, faulty, nth
from harness import BUILD, SOURCE, SPOOLD, run, wait_until
from programs import section

PROGRAMS = section("/usr/bin/tr a-z A-Z", "upper") + section("/usr/bin/rev", "mirror") \
    + section("/usr/bin/grep -v BAD", "picky")


def configure(spool, keys, solver="upper", more="", **settings):
    spool.configure(f"{PROGRAMS}[queue q]\nsolver = {solver}\n{keys}\n{more}",
                    **{"plugins": None, **settings})


def put(spool, name, data=b"abc\n"):
    (spool.root / "in" / name).parent.mkdir(parents=True, exist_ok=True)
    spool.drop(name, data)


def published(spool, name):
    path = spool.root / "out" / name
    wait_until(path.exists, name)
    return path.read_bytes()


def filed(spool, area):
    return sorted(re.sub(r"\d{16}", "ID", name) for name in spool.files(area))


def digest(data):
    return hashlib.sha256(data).hexdigest()


def detail(spool, state, name):
    return next(file["detail"] for file in queue_status(spool, "q")["files"][state]
                if file["name"] == name)


# recursive

def test_a_tree_is_taken_by_events_alone_and_its_folders_stay(quick_spool):
    spool = quick_spool
    configure(spool, "recursive = yes", rescan="1h")
    spool.start()
    names = [f"{a}/week {b}/x.txt" for a in range(20) for b in range(5)]
    for name in names:
        write(spool, f"tree/{name}", name.encode())
    # With no `settle` a file may be gone once it is closed, so its mode and times are not copied.
    shutil.copytree(spool.home / "own/tree", spool.root / "in/q/copied",
                    copy_function=shutil.copyfile)
    (spool.home / "own/tree").rename(spool.root / "in/q/moved")
    for top, name in itertools.product(("copied", "moved"), names):
        assert spool.result(f"q/{top}/{name}") == name.upper().encode()
    assert spool.files("in") == [] and "q/moved/3/week 1/ID.x.txt" in filed(spool, "done")
    assert queue_status(spool, "q")["done"] == 200

    (spool.root / "in/q/moved").rename(spool.root / "in/q/renamed")
    spool.drop("q/renamed/3/week 1/late", b"late")
    assert spool.result("q/renamed/3/week 1/late") == b"LATE"
    spool.stop()
    assert spool.once() == 0
    assert list((spool.root / "work/jobs/q").iterdir()) == []


def test_a_consumer_may_remove_the_folder_above_the_one_that_is_being_made(spool):
    configure(spool, "recursive = yes", resume_wait="0ms")
    put(spool, "q/above/below/a")
    spool.start(env=faulty(nth(1, "delay", ("mkdirat",), "*/out/q/above/below", 3000)))
    wait_until(lambda: acts(spool, "delay"))
    shutil.rmtree(spool.root / "out/q/above")
    assert published(spool, "q/above/below/a.out") == b"ABC\n"
    assert "tried again" not in spool.log()


def test_a_result_does_not_follow_a_folder_that_a_consumer_took_during_its_syncs(spool):
    configure(spool, "recursive = yes", resume_wait="0ms")
    put(spool, "q/above/below/a")
    spool.start(env=faulty(nth(1, "delay", SYNCS, "*/done/q/above/below", 3000)))
    wait_until(lambda: acts(spool, "delay"))
    (spool.root / "out/q/above").rename(spool.home / "taken")
    assert published(spool, "q/above/below/a.out") == b"ABC\n"


def test_links_and_ignored_folders_are_not_entered(spool):
    configure(spool, "recursive = yes")
    spool.once()
    write(spool, "secret/x", b"secret")
    (spool.root / "in/q/link").symlink_to(spool.home / "own/secret")
    put(spool, "q/.git/x")
    put(spool, "q/a/upload.part/x")
    assert spool.once() == 1
    assert spool.files("out") == ["q/link.err"]
    assert reasons(spool, "q", "ignored") == {".git": "ignored_name",
                                              "a/upload.part": "ignored_name"}


def test_the_limits_of_depth_and_length(spool):
    configure(spool, "recursive = yes")
    spool.start()
    deep, long = "/".join("d" * 32), "/".join(["l" * 199] * 4) + "l"
    for folder in (deep, long, deep + "/d", long + "l", "1234567890123456.x"):
        put(spool, f"q/{folder}/{'n' * 200}")
    assert spool.result(f"q/{deep}/{'n' * 200}") == spool.result(f"q/{long}/{'n' * 200}")
    wait_until(lambda: spool.log().count("cannot take files from") == 3)
    wait_until(lambda: "32 folders deep" in detail(spool, "ignored", deep + "/d")
               and "800 bytes" in detail(spool, "ignored", long + "l"))
    assert ctl(spool, "status", "--check").returncode == 1


@needs_root
@pytest.mark.parametrize("mode, name, reported", [(0o755, "x", "it's mine"),
                                                  (0o744, "sub/x", "it's mine/sub")])
def test_a_folder_that_cannot_be_used_is_reported_with_a_remedy_that_works(quick_spool, mode, name,
                                                                           reported):
    spool = quick_spool
    spool.home.chmod(0o755)
    spool.root.mkdir()
    os.chown(spool.root, MEMBER, GROUP)
    for folder in ("bin", "lib/spoold"):
        shutil.copytree(BUILD / folder, spool.home / folder)
    spool.program = spool.home / "bin/spoold"
    configure(spool, "recursive = yes", rescan="1h")
    spool.start(user=MEMBER, group=GROUP, extra_groups=())
    write(spool, f"it's mine/{name}", b"abc")
    (spool.home / "own/it's mine").chmod(mode)
    (spool.home / "own/it's mine").rename(spool.root / "in/q/it's mine")
    await_reasons(spool, "q", "ignored", {reported: "unusable_folder"})
    remedy = wait_until(lambda: detail(spool, "ignored", reported).partition("run: ")[2])
    assert remedy in spool.log() and run("sh", "-c", remedy).returncode == 0
    assert spool.result(f"q/it's mine/{name}") == b"ABC"
    await_reasons(spool, "q", "ignored", {})


def test_past_the_limit_on_watches(quick_spool):
    spool = quick_spool
    limit = ("unshare", "-Ur", "sh", "-c",
             'echo 20 > /proc/sys/user/max_inotify_watches && exec "$@"', "-")
    if run(*limit, "true").returncode != 0:
        pytest.skip("takes a user namespace")
    configure(spool, "recursive = yes", rescan="100ms")
    spool.start(wrapper=limit)
    for number in range(200):
        (spool.root / f"in/q/{number}").mkdir()
    wait_until(lambda: "too many inotify watches" in spool.log())
    for number in range(0, 200, 10):
        spool.drop(f"q/{number}/x", b"a")
    assert all(spool.result(f"q/{number}/x") == b"A" for number in range(0, 200, 10))


@pytest.mark.parametrize("word", ["q/a/b/x", "a/b/x", "--all", "the path"])
def test_retry_in_a_sub_folder_that_the_producer_has_removed(spool, word):
    configure(spool, "recursive = yes", "picky")
    spool.once()
    put(spool, "q/a/b/x", b"BAD\n")
    assert spool.once() == 1
    assert status(spool)["errors"][0]["message"].startswith("a/b/x")
    shutil.rmtree(spool.root / "in/q/a")
    path = spool.root / "failed" / spool.files("failed")[0]
    assert ctl(spool, "retry", path if word == "the path" else word).returncode == 0
    assert spool.files("in") == ["q/a/b/x"]


# marker

def test_a_marker_starts_its_file_at_once_in_either_order(spool):
    configure(spool, "marker = .done", settle="1h", rescan="1h")
    spool.start()
    (spool.root / "in/q/first").write_bytes(b"a")
    (spool.root / "in/q/second.done").touch()
    await_reasons(spool, "q", "waiting", {"first": "marker"})
    assert reasons(spool, "q", "ignored") == {"second.done": "lone_marker"}
    (spool.root / "in/q/first.done").touch()
    (spool.root / "in/q/second").write_bytes(b"b")
    assert (spool.result("q/first"), spool.result("q/second")) == (b"A", b"B")
    assert spool.files("in") == spool.files("work/jobs") == []
    assert filed(spool, "done") == ["q/ID-first.marker", "q/ID-second.marker", "q/ID.first",
                                    "q/ID.second"]
    spool.drop("q/first", b"again")
    await_reasons(spool, "q", "waiting", {"first": "marker"})


def test_digests_as_tools_write_them(quick_spool):
    spool, data = quick_spool, b"abc\n"
    right, other = digest(data), digest(b"other")
    spaced = " ".join(re.findall("..", right))
    table = f"\r\nAlgorithm  Hash  Path\r\n---------  ----  ----\r\nSHA256  {right.upper()}  C:\\x"
    good = [right, f"{right}  x\n", f"\\{right} *a\\\\b\n", f"SHA256 (x) = {right}\n",
            f"SHA2-256(x)= {right}\n", f"\ufeff{right.upper()}\r\n",
            f"SHA256 hash of x:\r\n{right}\r\nCertUtil: -hashfile command completed.\r\n",
            f"SHA256 hash of file x:\r\n{spaced}\r\nCertUtil: -hashfile command completed.\r\n",
            table.encode("utf-16"), table.encode("utf-16-be"), f"{other}  y\n{right}  ./x\n"]
    bad = [other, right[:-1], right + "0", "done", f"{right}  y\n{other}  x\n", right * 2000]
    configure(spool, "marker = .sha256\nrecursive = yes")
    spool.start()
    for number, text in enumerate(good + bad):
        put(spool, f"q/{number}/x", data)
        put(spool, f"q/{number}/x.sha256", text if isinstance(text, bytes) else text.encode())
    await_reasons(spool, "q", "waiting",
                  {f"{len(good) + number}/x": "checksum" for number in range(len(bad))})
    assert all(spool.result(f"q/{number}/x") == b"ABC\n" for number in range(len(good)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_list_of_digests_names_files_in_any_script(spool, encoding):
    names = ["März.csv", "上海.csv"]
    listed = "".join(f"SHA256  {digest(name.encode())}  C:\\{name}\r\n" for name in names)
    configure(spool, "marker = .sha256")
    spool.start()
    for name in names:
        spool.drop(f"q/{name}", name.encode())
        spool.drop(f"q/{name}.sha256", f"\ufeff{listed}".encode(encoding))
        assert spool.result(f"q/{name}") == name.encode().upper()


@pytest.mark.parametrize("kind", ["md5", "sha1", "sha224", "sha384", "sha512"])
def test_other_kinds_of_digest(spool, kind):
    configure(spool, f"marker = .{kind}sum")
    spool.start()
    for name in ("right", "wrong"):
        spool.drop(f"q/{name}", name.encode())
        spool.drop(f"q/{name}.{kind}sum", hashlib.new(kind, b"right").hexdigest().encode())
    assert spool.result("q/right") == b"RIGHT"
    await_reasons(spool, "q", "waiting", {"wrong": "checksum"})


def test_a_file_that_does_not_match_waits_until_it_does(spool):
    data = b"a" * (9 << 20)
    configure(spool, "marker = .sha256", rescan="1h")
    spool.start()
    spool.drop("q/x.sha256", digest(data).encode())
    spool.drop("q/x", data[:-1])
    await_reasons(spool, "q", "waiting", {"x": "checksum"})
    assert digest(data[:-1]) in detail(spool, "waiting", "x")
    assert spool.log().count("does not match x.sha256") == 1
    with open(spool.root / "in/q/x", "ab") as file:
        file.write(b"a")
    assert spool.result("q/x") == data.upper()


def test_submit_needs_no_marker_and_retry_brings_it_back(spool):
    configure(spool, "marker = .done", "picky")
    spool.start()
    result = ctl(spool, "submit", "--wait", "--queue", "q", write(spool, "a", b"a\n"))
    assert (result.returncode, result.stdout) == (0, b"a\n")
    assert b"marker" in ctl(spool, "submit", "--queue", "q", write(spool, "a.done", b"")).stderr
    spool.drop("q/x", b"BAD\n")
    spool.drop("q/x.done", b"")
    spool.error("q/x")
    spool.stop()
    assert ctl(spool, "retry", "q/x").returncode == 0
    assert (spool.files("in"), spool.files("failed")) == (["q/x", "q/x.done"], [])


# output

def test_output_names_the_result(spool):
    configure(spool, "output = {date}_{id}_{stem}_{name}.json", "picky")
    spool.once()
    for name, data in {"a.b.c": b"a\n", "bad": b"BAD\n", "n" * 100: b"a\n"}.items():
        spool.drop(f"q/{name}", data)
    assert spool.once() == 1
    job = spool.files("done")[0][2:18]
    date = datetime.datetime.fromtimestamp(int(job[:10]), datetime.timezone.utc).date()
    assert published(spool, f"q/{date}_{job}_a.b_a.b.c.json") == b"a\n"
    assert spool.error("q/bad") and "at most 200 bytes" in spool.error("q/" + "n" * 100)


def test_two_inputs_that_give_one_name_each_keep_their_result(spool):
    configure(spool, "output = {stem}.json")
    spool.start()
    files = [write(spool, f"x.{ending}", ending.encode()) for ending in ("a", "b", "c")]
    result = ctl(spool, "submit", "--wait", "--queue", "q", *files)
    assert (result.returncode, result.stdout) == (0, b"ABC")
    assert filed(spool, "out") == ["q/x.ID.json", "q/x.ID.json", "q/x.json"]


@pytest.mark.parametrize("keys, message", [
    ("recursive = maybe", "recursive: expected yes or no"),
    ("marker = *.done", "marker: expected one ending"),
    ("marker =", "marker: expected from 1"),
    ("output = {nam}.json", "found '{nam}.json'"),
    ("output = ../{name}", "without '/'"),
    ("output = ..", "no file name"),
    ("next = nowhere", "no queue 'nowhere'"),
    ("next = q", "circle: q -> q"),
    ("next = upper\n[queue upper]\nnext = mirror\n[queue mirror]\nqueue.next = upper",
     "circle: upper -> mirror -> upper"),
])
def test_bad_keys_are_refused_by_check_and_at_the_start(spool, keys, message):
    configure(spool, keys)
    result = run(SPOOLD, "--config", spool.config, "--check")
    assert result.returncode == 2 and message in result.stderr.decode()
    assert spool.once() == 2 and message in spool.log()


# next

def test_a_chain_publishes_only_its_last_result_and_an_error_ends_it(spool):
    configure(spool, "recursive = yes\nnext = picky", more="[queue picky]\nnext = mirror\n")
    spool.start()
    put(spool, "q/a/good", b"abc\n")
    put(spool, "q/a/bad", b"bad\n")
    assert spool.result("mirror/a/good") == b"CBA\n" and spool.error("picky/a/bad")
    assert spool.files("out") == ["mirror/a/good.out", "picky/a/bad.err"]

    (spool.root / "failed" / spool.files("failed")[0]).write_bytes(b"mended\n")
    assert ctl(spool, "retry", "picky/a/bad").returncode == 0
    assert spool.result("mirror/a/bad") == b"dednem\n"


def test_submit_follows_a_chain(spool):
    configure(spool, "output = {stem}.up\nnext = picky",
              more="[queue picky]\noutput = {name}.ok\n")
    spool.start()
    write(spool, "tree/a/good.txt", b"good\n")
    write(spool, "tree/bad.txt", b"bad\n")
    result = ctl(spool, "submit", "--wait", "--queue", "q", "own/tree/a/good.txt")
    assert (result.stdout, published(spool, "picky/good.up.ok")) == (b"GOOD\n", b"GOOD\n")
    result = ctl(spool, "submit", "--wait", "--queue", "q", "--output", "results", "own/tree")
    assert result.returncode == 1, result.stderr
    assert (spool.home / "results/a/good.txt.out").read_bytes() == b"GOOD\n"
    assert (spool.home / "results/bad.txt.err").exists()


def test_a_full_next_queue_holds_back_the_one_before(quick_spool):
    spool, gone = quick_spool, section(quick_spool.home / "absent", "later")
    spool.configure(gone + "[queue q]\nsolver = blocks\nnext = later\n", plugins=None)
    spool.once()
    for number in range(2500):
        spool.drop(f"q/{number}", b"1\nquit\n")
    spool.start()
    wait_until(lambda: "next_full" in reasons(spool, "q", "waiting").values())
    wait_until(lambda: len(spool.files("done/q")) >= 1024 and not spool.files("work/jobs/q"))
    assert len(spool.files("in/q")) == 2500 - 1024
    spool.configure("[queue q]\nsolver = blocks\nnext = later\n[queue later]\nsolver = blocks\n",
                    plugins=None)
    assert spool.reload()
    wait_until(lambda: len(spool.files("out/later")) == 2500)


def test_a_committed_result_waits_for_its_queues_settings(spool):
    configure(spool, "next = mirror")
    spool.once()
    (spool.root / "work/jobs/q/0000000000000001+x.res").write_bytes(b"ab\n")
    spool.configure(PROGRAMS, plugins=None)
    spool.once()
    assert spool.files("out") == [] and "no longer exists" in spool.log()
    configure(spool, "next = mirror")
    assert spool.once() == 0 and spool.result("mirror/x") == b"ba\n"


def test_kill_at_every_step_of_a_whole_workflow(quick_spool):
    spool, data = quick_spool, b"abc\n"
    configure(spool, "recursive = yes\nmarker = .sha256\nnext = mirror",
              more="[queue mirror]\noutput = {stem}.json\n")
    spool.once()
    for step in itertools.count(1):
        put(spool, f"q/{step}/x.csv", data)
        put(spool, f"q/{step}/x.csv.sha256", digest(data).encode())
        ended = spool.once(env=faulty(nth(step, "kill", CHANGES, f"{spool.root}*")))
        assert spool.once() == 0
        assert spool.files("in") == spool.files("work/jobs") == []
        assert spool.files(f"out/mirror/{step}") == ["x.json"]
        assert published(spool, f"mirror/{step}/x.json") == b"CBA\n"
        assert filed(spool, f"done/q/{step}") == ["ID-x.csv.marker", "ID.x.csv"]
        if ended != -signal.SIGKILL:
            break
    assert step > 20


def test_a_running_job_keeps_to_its_chain_when_its_program_goes(spool):
    script = spool.home / "slow"
    script.write_text("#!/bin/sh\nsleep 600; exec cat\n")
    script.chmod(0o755)
    configure(spool, "next = mirror", "slow", more=section(script, "slow"))
    spool.start()
    spool.drop("q/x", b"ab\n")
    [sleep] = wait_until(lambda: [process for process in spool.processes()
                                  if run("cat", f"/proc/{process}/comm").stdout == b"sleep\n"])
    script.unlink()
    spool.reload()
    os.kill(sleep, signal.SIGKILL)
    assert spool.result("mirror/x") == b"ba\n"


def test_the_manuals_example_with_its_history_and_keep(spool):
    example = (SOURCE / "docs/workflows.md").read_text().split("```ini\n")[1].split("```")[0]
    spool.configure(example, plugins=None, settle=None, rescan="100ms")
    spool.start()
    data = b"b\na\n"
    put(spool, "partner/north/week 1/x.csv", data)
    put(spool, "partner/north/week 1/x.csv.sha256", f"{digest(data)}  x.csv".encode())
    assert gzip.decompress(published(spool, "gz/north/week 1/x.csv.gz")) == b"a\nb\n"
    records = [json.loads(line) for line in ctl(spool, "log", "--json").stdout.splitlines()]
    assert [(record["queue"], record["name"]) for record in records] == [
        ("partner", "north/week 1/x.csv"), ("gz", "north/week 1/x.csv")]
    first_step = ctl(spool, "log", "partner/north/week 1/x.csv").stdout
    assert first_step.endswith(b"\n  next     gz/north/week 1/x.csv\n")
    assert b"x.csv.gz" in ctl(spool, "log", "gz/north/week 1/x.csv").stdout

    spool.configure(example.replace("next =", "keep = 1s\nnext ="), plugins=None, rescan="100ms")
    assert spool.reload()
    wait_until(lambda: spool.files("done/partner") == [])


def test_a_long_checksum_holds_up_nothing_and_can_be_cancelled(spool):
    configure(spool, "marker = .sha256\nmax_input = 64G")
    spool.start()
    with open(spool.home / "huge", "wb") as file:
        file.truncate(64 << 30)
    (spool.home / "huge").rename(spool.root / "in/q/huge")
    spool.drop("q/huge.sha256", digest(b"other").encode())
    await_reasons(spool, "q", "waiting", {"huge": "verifying"})
    for name, data in {"upper/x": b"a", "q/x": b"a", "q/x.sha256": digest(b"a").encode()}.items():
        spool.drop(name, data)
    assert spool.result("upper/x") == spool.result("q/x") == b"A"
    assert ctl(spool, "cancel", "q/huge").returncode == 0
    assert "cancelled" in spool.error("q/huge") and spool.files("in") == []


# ACLs

@pytest.mark.skipif(not shutil.which("setfacl"), reason="takes setfacl")
@pytest.mark.parametrize("size", [1, 8 << 20])
def test_a_result_gets_the_default_acl_of_its_folder(spool, size):
    configure(spool, "recursive = yes")
    spool.start()
    if run("setfacl", "-d", "-m", f"u:{MEMBER}:rwx,o::rx", spool.root / "out/q").returncode != 0:
        pytest.skip("this file system has no ACLs")
    for name in ("q/x", "q/sub/x"):
        put(spool, name, b"a" * size)
        result = spool.outcome(name)
        result.with_name("made").touch()
        acls = [run("getfacl", "-cnp", path).stdout for path in (result, result.with_name("made"))]
        assert acls[0] == acls[1] and f"user:{MEMBER}:".encode() in acls[0]
