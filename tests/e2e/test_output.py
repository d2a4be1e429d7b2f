"""--output DIR FOLDER, which `submit --wait` and `solve` must do alike."""
import os
import resource
import signal
import subprocess

import pytest
from client import ODD_NAME, ODD_NAME_SHOWN, begin, ctl, finish, write
from harness import (BLOCKS_JOB, BLOCKS_RESULT, SANITIZED, SPOOLCTL, snapshot, spoolctl,
                     wait_until)
from programs import needs_landlock, section
from test_submit import PUPPET, frozen


@pytest.fixture(params=["submit", "solve"])
def take(request, spool):
    """Runs the command on own/, and gives its exit status and its lines of messages."""
    def run(output="results", folder="own", queue=PUPPET, **options):
        arguments = (*queue, "--output", output, folder)
        if request.param == "solve":
            result = spoolctl("solve", "--config", spool.config, *arguments, cwd=spool.home,
                              **options)
        else:
            if not spool.daemon:
                spool.start()
            result = ctl(spool, "submit", "--wait", *arguments, **options)
        assert result.stdout == b""
        return result.returncode, result.stderr.decode().splitlines()
    return run


def outcomes(spool, folder="results"):
    top = spool.home / folder
    return {str(path.relative_to(top)): path.read_bytes()
            for path in top.rglob("*") if not path.is_dir()}


def test_each_file_gets_its_own_outcome(spool, take):
    long = "é" * 120
    good = {"ann/hw.txt": b"ann", "bo/hw.txt": b"bo", "bo/week 1/hw.txt": b"", "top": b"\0\xff",
            f"{long}/{long}": b"long", "big": os.urandom(300000)}
    for name, data in {**good, "cy/hw.txt": b"fail", f"{ODD_NAME}/hw": b"fail"}.items():
        write(spool, name, data)
    code, lines = take("new/results", "own/")
    found = outcomes(spool, "new/results")
    errors = [found.pop(f"{name}.err").decode().splitlines()[0]
              for name in (f"{ODD_NAME}/hw", "cy/hw.txt")]
    assert found == {f"{name}.out": data for name, data in good.items()}
    assert errors == [f"own/{name}:1:1: error: told to fail"
                      for name in (f"{ODD_NAME_SHOWN}/hw", "cy/hw.txt")]
    assert (code, sorted(lines[:-1])) == (1, errors)
    assert lines[-1] == "spoolctl: 6 solved, 2 failed; the outcomes are in new/results"


def test_the_content_chooses_each_files_solver(spool, take):
    for name, data in {"a": BLOCKS_JOB, "b": b"puppet", "c": b"?"}.items():
        write(spool, name, data)
    assert take(queue=())[0] == 1
    found = outcomes(spool)
    assert found.pop("c.err").startswith(b"own/c: error: no solver recognises")
    assert found == {"a.out": BLOCKS_RESULT, "b.out": b"puppet"}


@needs_landlock
def test_a_program_sees_the_extension_and_no_more(spool, take):
    spool.configure(section("/usr/bin/basename {in}", "name"))
    for name in ("a.b/c.tar.gz", "a.b/plain", "n" * 240 + ".pdf"):
        write(spool, name, b"x")
    assert take(queue=("--queue", "name"))[0] == 0
    assert sorted(outcomes(spool).values()) == [b"input\n", b"input.pdf\n", b"input.tar.gz\n"]


def test_what_is_no_job_is_reported(spool, take):
    spool.configure(max_input=10)
    for name in ("ann/.DS_Store", "ann/.git/config", "ann/hw"):
        write(spool, name, b"x")
    write(spool, "big", bytes(11))
    (spool.home / "own/file").symlink_to("ann/hw")
    (spool.home / "own/folder").symlink_to("ann")
    os.mkfifo(spool.home / "own/fifo")
    code, lines = take()
    found = outcomes(spool)
    assert found.pop("big.err").startswith(b"own/big: error: input too large")
    assert found == {"ann/hw.out": b"x",
                     "file.err": b"own/file: error: it is a link, which is not followed\n",
                     "folder.err": b"own/folder: error: it is a link, which is not followed\n",
                     "fifo.err": b"own/fifo: error: it is not a regular file\n"}
    assert sorted(line.split(": ")[1] for line in lines if ": skipped: " in line) == [
        "own/ann/.DS_Store", "own/ann/.git/"]
    assert code == 1 and "1 solved, 4 failed, 2 skipped" in lines[-1]


def test_the_queues_markers_are_no_jobs(spool, take):
    spool.configure("[queue puppet]\nmarker = .done\n")
    for name in ("all.done/x.csv", "all.done/x.csv.done"):
        write(spool, name, b"x")
    code, lines = take()
    assert (code, outcomes(spool)) == (0, {"all.done/x.csv.out": b"x"})
    assert lines[0] == "spoolctl: own/all.done/x.csv.done: skipped: it is a marker"


def test_a_second_run_inside_the_folder_leaves_only_its_own_outcomes(spool, take):
    for a, b, expected in ((b"x", b"fail", ["ann/a.out", "ann/b.err"]),
                           (b"fail", b"x", ["ann/a.err", "ann/b.out"])):
        write(spool, "ann/a", a)
        write(spool, "ann/b", b)
        assert take("own/ann/../results")[0] == 1
        assert sorted(outcomes(spool, "own/results")) == expected


def test_nothing_is_written_among_the_inputs(spool, take):
    for name in ("a", "a.out", "own/a"):
        write(spool, name, name.encode())
    before = snapshot(spool.home / "own")
    for output in ("own", "."):
        code, lines = take(output)
        assert code == 2 and any("among the inputs" in line for line in lines)
    assert snapshot(spool.home / "own") == before


def test_no_link_leads_an_outcome_out_of_its_folder(spool, take):
    for name in ("soft", "hard", "ann/hw"):
        write(spool, name, b"new")
    results, victim = spool.home / "results", spool.home / "victim"
    for folder in (results, victim):
        folder.mkdir()
    for name in ("hw.out", "hw.err"):
        (victim / name).write_bytes(b"kept")
    (results / "soft.out").symlink_to(victim / "hw.out")
    os.link(victim / "hw.out", results / "hard.out")
    (results / "ann").symlink_to(victim)
    code, lines = take()
    assert code == 2 and "cannot write results/ann/hw.out" in lines[-2]
    assert "2 solved, 0 failed, 1 without an outcome" in lines[-1]
    assert outcomes(spool, "victim") == {"hw.out": b"kept", "hw.err": b"kept"}
    assert outcomes(spool) == {"soft.out": b"new", "hard.out": b"new"}


def test_a_members_link_in_the_spool_is_not_taken_for_the_folder(spool):
    spool.start()
    write(spool, "a", b"x")
    (spool.home / "victim").mkdir()
    (spool.root / "out/mine").symlink_to(spool.home / "victim")
    for output in ("spool/out/mine", "spool/out/mine/new"):
        result = ctl(spool, "submit", "--wait", "--output", output, "own")
        assert result.returncode == 2 and b"not followed" in result.stderr
    assert os.listdir(spool.home / "victim") == []


def test_a_file_or_nothing_is_no_folder(spool, take):
    for folder in (write(spool, "a", b"x"), "missing", ""):
        code, lines = take(folder=folder)
        assert (code, len(lines)) == (2, 1) and not (spool.home / "results").exists()
    (spool.home / "empty").mkdir()
    assert take(folder="empty")[0] == 0


def test_many_files_take_few_descriptors(spool, take):
    spool.configure(workers=2)
    files = {f"{n}/hw": b"puppet %d" % n * (10000 if n % 5 == 0 else 1) for n in range(700)}
    for name, data in files.items():
        write(spool, name, data)
    code, _ = take(queue=(),
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert code == 0 and outcomes(spool) == {f"{name}.out": data for name, data in files.items()}


def test_files_of_one_name_are_in_the_spool_together(spool):
    spool.start()
    for n in range(30):
        write(spool, f"{n}/hw.txt", b"x")
    with frozen(spool.daemon):
        client = begin(spool, *PUPPET, "--wait", "--output", "results", "own")
        wait_until(lambda: len(list(spool.root.glob("in/puppet/*hw.txt"))) == 30)
    assert finish(client)[0] == 0


def test_a_slow_job_holds_back_no_other_outcome(spool):
    spool.configure(workers=2)
    spool.start()
    write(spool, "a", b"sleep 50000")
    write(spool, "b", b"b")
    client = begin(spool, *PUPPET, "--wait", "--output", "results", "own")
    wait_until((spool.home / "results/b.out").exists)
    assert not spool.files("done")[1:]
    client.terminate()
    assert finish(client)[0] == -signal.SIGTERM


def test_after_a_timeout_no_earlier_outcome_passes_for_a_new_one(spool):
    spool.start()
    arguments = (*PUPPET, "--wait", "--output", "results", "own")
    write(spool, "a", b"a")
    assert ctl(spool, "submit", *arguments).returncode == 0
    write(spool, "a", b"sleep 50000")
    result = ctl(spool, "submit", "--timeout", "300ms", *arguments)
    assert result.returncode == 2 and b"1 without an outcome" in result.stderr
    assert outcomes(spool) == {}


def test_solve_runs_jobs_side_by_side(spool):
    spool.configure(workers=3)
    for name in "abc":
        write(spool, name, b"sleep 50000")
    command = [SPOOLCTL, "solve", "--config", spool.config, *PUPPET, "--output", "results", "own"]
    write(spool, "b", b"b")
    with subprocess.Popen(command, cwd=spool.home) as client:
        try:
            wait_until((spool.home / "results/b.out").exists, patience=40)
        finally:
            client.terminate()
    assert outcomes(spool) == {"b.out": b"b"}


@pytest.mark.skipif(SANITIZED, reason="a sanitizer holds on to freed memory")
def test_solve_keeps_no_more_than_a_few_results_in_memory(quick_spool):
    spool = quick_spool
    spool.configure(workers=2)
    for n in range(50):
        write(spool, str(n), b"emit 1000000")
    result = spoolctl("solve", "--config", spool.config, *PUPPET, "--output", "results", "own",
                      cwd=spool.home, preexec_fn=lambda: resource.setrlimit(
                          resource.RLIMIT_DATA, (24 << 20, resource.RLIM_INFINITY)))
    assert result.returncode == 0 and b"50 solved" in result.stderr
