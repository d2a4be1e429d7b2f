"""The history, `spoolctl log`, and `keep`."""
import os
import re
import signal
import subprocess
import time

import pytest
from client import ODD_NAME, ODD_NAME_SHOWN, ctl, finish, history, run_jobs, succeed, write
from disks import need_program
from harness import BLOCKS_JOB, BLOCKS_RESULT, SOURCE, SPOOLCTL, children, run, wait_until

TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"
DAY = 86400


def names(spool, *arguments):
    return sorted(record["name"] for record in history(spool, *arguments))


def segment(spool, queue):
    return max((spool.root / "work/history" / queue).glob("*.log"))


def test_a_record_tells_all_of_its_job(spool):
    run_jobs(spool, {"blocks/a": BLOCKS_JOB, "blocks/b": b"3\nmove 2 unto 0\nquit\n",
                     ODD_NAME: b"puppet", "unknown": b"?"})
    records = {record["name"]: record for record in history(spool)}
    solved = records["a"]
    assert (solved["queue"], solved["outcome"], solved["solver"]) == ("blocks", "solved", "blocks")
    assert (solved["input_size"], solved["result_size"]) == (len(BLOCKS_JOB), len(BLOCKS_RESULT))
    assert (spool.root / solved["input"]).read_bytes() == BLOCKS_JOB
    assert solved["id"] in solved["input"] and solved["result"] == "out/blocks/a.out"
    assert solved["version"] and solved["message"] is None
    assert solved["arrived"] <= solved["started"] <= solved["finished"]
    assert re.fullmatch(TIME, solved["finished"])
    assert records["b"]["outcome"] == "bad_input"
    assert records["b"]["message"].startswith("line 2, column 8: expected")
    assert (records["unknown"]["outcome"], records["unknown"]["solver"]) == ("refused", None)
    assert (records[ODD_NAME_SHOWN]["queue"], records[ODD_NAME_SHOWN]["solver"]) == ("", "puppet")
    assert len(succeed(spool, "log").splitlines()) == 4
    assert re.match(rf"{TIME}  \d{{16}}  solved  blocks/a\n(  .*\n){{5}}$",
                    succeed(spool, "log", "blocks/a"))


def test_the_filters(spool):
    run_jobs(spool, {"puppet/a": b"", "puppet/b": b"fail", "blocks/a": b"bad", ODD_NAME: b"puppet"})
    assert names(spool, "--failed") == ["a", "b"]
    assert names(spool, "--queue", "blocks") == names(spool, "puppet/a") == ["a"]
    assert names(spool, "a") == ["a", "a"]
    assert names(spool, "--queue", "") == names(spool, ODD_NAME) == [ODD_NAME_SHOWN]
    for since in ("1h", "7d", "2001-02-03", "2001-02-03T04:05:06Z", "2001-02-03T04:05+01:00"):
        assert len(history(spool, "--since", since)) == 4
    assert history(spool, "--since", "0s") == history(spool, "--since", "2200-01-01") == []
    for wrong in (["--since", "2001-02-03T04:05:06"], ["--queue", "none"]):
        assert ctl(spool, "log", *wrong).returncode == 2
    assert b"no job puppet/c is on record" in ctl(spool, "log", "puppet/c").stderr


def test_a_torn_line_costs_no_other_record(spool):
    run_jobs(spool, {"puppet/a": b""})
    path = segment(spool, "puppet")
    path.write_bytes(path.read_bytes() + path.read_bytes().replace(b"\ta\t", b"\ttorn\t")[:-5])
    run_jobs(spool, {"puppet/b": b""})
    assert names(spool) == ["a", "b"]


def test_each_job_is_told_once_across_kills_also_to_a_follower(quick_spool):
    spool = quick_spool
    spool.once()
    told = spool.home / "told"
    with told.open("wb") as out:
        follower = subprocess.Popen([SPOOLCTL, "log", "--spool", spool.root, "--follow"],
                                    stdout=out)
    try:
        for number in range(3000):
            spool.drop(f"puppet/{number}", b"fail" if number % 7 == 0 else b"x")
        while spool.files("in"):
            before = len(spool.files("work/jobs")), len(spool.files("out"))
            spool.spawn()
            wait_until(lambda: (len(spool.files("work/jobs")), len(spool.files("out"))) != before)
            spool.stop(signal.SIGKILL)
            assert names(spool) == sorted(name[7:-4] for name in spool.files("out"))
        spool.once()
        wait_until(lambda: told.read_text().count("\n") >= 3000)
    finally:
        follower.kill()
        follower.wait()
    assert sorted(told.read_text().splitlines()) == sorted(succeed(spool, "log").splitlines())
    assert len(history(spool)) == 3000


def test_the_manuals_recipe_mails_each_failure(spool):
    recipe = re.search(r"```sh\n(#!/bin/sh\n.*?)```", (SOURCE / "docs/history.md").read_text(),
                       re.S)[1]
    sent = spool.home / "sent"
    (spool.home / "mail").write_text(f'#!/bin/sh\n{{ echo "$@"; cat; }} >> {sent}\n')
    (spool.home / "mail").chmod(0o755)
    run_jobs(spool, {"puppet/earlier": b"fail"})
    spool.start()
    path = f"{spool.home}:{SPOOLCTL.parent}:{os.environ['PATH']}"
    script = subprocess.Popen(["sh", "-c", recipe], start_new_session=True,
                              env={"PATH": path, "SPOOLD_SPOOL": spool.root})

    def fail_until_it_is_heard():
        spool.drop("puppet/good", b"")
        spool.drop("puppet/$(bad)", b"fail")
        time.sleep(0.2)
        return sent.exists() and "told to fail" in sent.read_text()
    try:
        wait_until(fail_until_it_is_heard)
    finally:
        os.killpg(script.pid, signal.SIGKILL)
        script.wait()
    assert "puppet/$(bad)" in sent.read_text()
    assert "good" not in sent.read_text() and "earlier" not in sent.read_text()


def test_keep_removes_solved_inputs_and_their_records_and_nothing_else(spool):
    spool.configure("[queue puppet]\nkeep = 1s\n")
    spool.start()
    for name, data in {"puppet/a": b"a", "puppet/b": b"fail", "blocks/c": BLOCKS_JOB}.items():
        spool.drop(name, data)
        spool.outcome(name)
    (spool.root / "done/puppet/notes").write_text("no job")
    wait_until(lambda: not list((spool.root / "done/puppet").glob("*.a")))
    assert names(spool) == ["b", "c"]
    assert (len(spool.files("done")), len(spool.files("failed"))) == (2, 1)
    assert len(spool.files("out")) == 3


def test_the_manuals_recipe_ages_failed_inputs_by_their_jobs(spool):
    def clean(age):
        line = recipe.replace("/var/spool/spoold", str(spool.root)).replace("30d", age)
        assert run("systemd-tmpfiles", "--clean", "-", stdin=line.encode()).returncode == 0
        return spool.files("failed")
    need_program("systemd-tmpfiles")
    recipe = re.search(r"^e /.*30d\n", (SOURCE / "docs/service.md").read_text(), re.M)[0]
    spool.once()
    assert ctl(spool, "submit", write(spool, "submitted", b"?")).returncode == 0
    spool.drop("old", b"?")
    os.utime(spool.root / "in/old", (1, 1))
    assert spool.once() == 1 and len(clean("1h")) == 2
    wait_until(lambda: not clean("1s"))


def make_old_job(spool, name, claimed, ended=None, outcome="solved", queue="puppet"):
    """Both are in days before now. Without an end, the job is older than the history."""
    job = int((time.time() - claimed * DAY) * 1e6)
    path = f"{'done' if outcome == 'solved' else 'failed'}/{queue}/{job}.{name}"
    (spool.root / path).parent.mkdir(parents=True, exist_ok=True)
    (spool.root / path).touch()
    if ended is not None:
        end = int((time.time() - ended * DAY) * 1e3)
        log = spool.root / f"work/history/{queue}/{job // 10**6 // DAY}.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a") as file:
            print(job, name, outcome, end, end, end, 0, 0, 0, "", "", "", path, "", "", sep="\t",
                  file=file)
    return spool.root / path


needs_uptime = pytest.mark.skipif(time.monotonic() < 900,
                                  reason="`keep` waits for a new machine's clock to be set")


@needs_uptime
def test_keep_goes_by_the_end_of_the_job_and_frees_the_history(spool):
    spool.once()
    gone = [make_old_job(spool, "expired", 40, 40), make_old_job(spool, "lone", 50, 50),
            make_old_job(spool, "x", 40, queue="puppet/y"), make_old_job(spool, "x", 40, queue=""),
            *(make_old_job(spool, str(number), 31) for number in range(1100))]
    kept = [make_old_job(spool, "failure", 40, 40, "crashed"), make_old_job(spool, "young", 29, 29),
            make_old_job(spool, "long", 45, 2), make_old_job(spool, "x", 40, queue="blocks")]
    os.utime(kept[1], (1, 1))
    spool.once()
    assert all(path.exists() for path in gone)

    spool.configure("[queue blocks]\nkeep = 41d\n", keep="30d")
    succeed(spool, "pause", "--all")
    spool.once()
    assert all(path.exists() for path in gone)
    succeed(spool, "resume", "--all")
    assert spool.once() == 0
    assert all(path.exists() for path in kept) and not any(path.exists() for path in gone)
    assert names(spool) == ["failure", "long", "young"]
    left = [path.read_text() for path in (spool.root / "work/history/puppet").glob("*.log")]
    assert len(left) == 3 and "expired" not in "".join(left)


def test_a_job_that_is_committed_during_a_listing_stays_hidden_until_it_is_published(spool):
    """A listing can pass a draft's place before it is made, and its input's once that has gone."""
    run_jobs(spool, {f"puppet/{number:0190}": b"x" for number in range(400)})
    jobs, trace = spool.root / "work/jobs/puppet", spool.home / "trace"
    for path in (spool.root / "done/puppet").iterdir():
        path.rename(jobs / path.name)
    trace.touch()
    tracer = subprocess.Popen(
        ["strace", "-o", trace, "-P", jobs, "-e", "inject=getdents64:signal=SIGSTOP:when=2",
         SPOOLCTL, "log", "--spool", spool.root], stdout=subprocess.PIPE,
        env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    wait_until(lambda: "stopped by SIGSTOP" in trace.read_text())
    for path in list(jobs.iterdir()):
        path.rename(jobs / f"{path.name.replace('.', '+')}.out")
    os.kill(children(tracer.pid)[0], signal.SIGCONT)
    assert finish(tracer)[:2] == (0, b"")
