"""Producers' own tools, as the manual's recipes use them."""
import http.server
import os
import re
import shutil
import subprocess
import threading
import time

import pytest
from client import await_reasons, ctl, reasons, run_jobs, write
from disks import need_program, spool_on
from harness import BLOCKS_JOB, BLOCKS_RESULT, PATIENCE, wait_until

NAMES = [f"job{number}" for number in range(20)]
SFTP_SERVER = "/usr/lib/openssh/sftp-server"
LONG_JOB = b"3\n" + b"move 2 onto 0\n" * 200000 + b"quit\n"


def run_tool(spool, *command, **options):
    """Without the settings or the proxy of whoever runs the tests."""
    need_program(command[0])
    return subprocess.Popen(command, cwd=spool.home, stdout=subprocess.DEVNULL,
                            env={"PATH": os.environ["PATH"], "HOME": str(spool.home)}, **options)


def assert_each_solved_once(spool, names):
    for name in names:
        assert spool.result(name) == BLOCKS_RESULT
    assert spool.files("out") == sorted(f"{name}.out" for name in names)
    assert len(spool.files("done")) == len(names)


@pytest.mark.parametrize("tool, arguments", [
    ("cp", "own/* spool/in/"),
    ("mv", "own/* spool/in/"),
    ("rsync", "-r own/ spool/in/"),
    ("rsync", "-r --remove-source-files own/ spool/in/"),
    ("rclone", "copy own spool/in"),
    ("rclone", "move own spool/in"),
    ("sftp", f"-D {SFTP_SERVER} -b script"),
])
def test_a_tool_that_looks_at_its_files_afterwards(spool, tool, arguments):
    need_program(tool)
    if tool == "sftp":
        need_program(SFTP_SERVER)
    spool.configure(settle=None)
    spool.start()
    for name in NAMES:
        write(spool, name, BLOCKS_JOB)
    (spool.home / "script").write_text("cd spool/in\n" + "".join(
        f"put own/{name} {name}.part\nrename {name}.part {name}\n!sleep 0.02\nchmod 640 {name}\n"
        for name in NAMES))
    assert run_tool(spool, "sh", "-c", f"{tool} {arguments}").wait(PATIENCE) == 0
    assert_each_solved_once(spool, NAMES)


def test_a_renamed_file_stays_for_the_default_settle(spool):
    spool.configure(settle=None)
    spool.start()
    began = time.monotonic()
    spool.drop("job", BLOCKS_JOB)
    wait_until(lambda: not (spool.root / "in/job").exists())
    assert time.monotonic() - began > 0.95
    assert spool.result("job") == BLOCKS_RESULT


@pytest.mark.parametrize("running", [True, False], ids=["watching", "started later"])
def test_only_what_spoolctl_puts_in_starts_at_once(spool, running):
    run_jobs(spool, {"puppet/failed": b"fail"})
    spool.outcome("puppet/failed").unlink()
    spool.configure(settle="1h", rescan="1h")
    if running:
        spool.start()
    spool.drop("puppet/renamed", b"renamed")
    files = [write(spool, "full", b"full"), write(spool, "empty", b"")]
    assert ctl(spool, "submit", "--queue", "puppet", *files).returncode == 0
    assert ctl(spool, "retry", "failed").returncode == 0
    if not running:
        spool.start()
    assert (spool.result("puppet/full"), spool.result("puppet/empty")) == (b"full", b"")
    assert "told to fail" in spool.error("puppet/failed")
    assert spool.files("in") == ["puppet/renamed"]


@pytest.mark.parametrize("option", ["noatime", "relatime", "strictatime"])
def test_submit_and_retry_start_at_once_however_access_times_are_kept(spool, option):
    with spool_on(spool, "mount", "-t", "tmpfs", "-o", option, "tmpfs"):
        spool.configure(settle="1h")
        spool.start()
        assert ctl(spool, "submit", "--wait", write(spool, "a", b"no solver's")).returncode == 1
        spool.outcome("a").unlink()
        assert ctl(spool, "retry", "a").returncode == 0
        assert "no solver recognises" in spool.error("a")


def test_a_submitted_file_that_is_copied_or_changed_settles(spool):
    spool.configure(settle="1h")
    spool.once()
    inbox = spool.root / "in"
    ctl(spool, "submit", write(spool, "changed", b"3\n"), write(spool, "read", BLOCKS_JOB))
    shutil.copy2(inbox / "read", inbox / "copied")
    with (inbox / "changed").open("ab") as file:
        file.write(b"quit\n")
    spool.start()
    assert spool.result("read") == BLOCKS_RESULT
    wait_until(lambda: not {"pending", "queued"} & {*reasons(spool, "", "waiting").values()})
    assert spool.files("in") == ["changed", "copied"]


def test_side_files_are_left_alone(spool):
    side_files = ["#draft.txt#", "x.aria2", "x.lftp-pget-status", "x:Zone.Identifier",
                  "x._COPYING_", "x.!qB", "x.writing", "X.TMP", "THUMBS.DB"]
    run_jobs(spool, dict.fromkeys([*side_files, "C#"], BLOCKS_JOB))
    assert (spool.files("in"), spool.files("out")) == (sorted(side_files), ["C#.out"])


class FileServer(http.server.BaseHTTPRequestHandler):
    """Serves LONG_JOB. Until `flowing` is set, each answer stalls after a quarter."""

    def do_HEAD(self):
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        last = len(LONG_JOB) - 1
        first, end = (int(asked[1]), min(int(asked[2] or last), last)) if asked else (0, last)
        self.send_response(206 if asked else 200)
        if asked:
            self.send_header("Content-Range", f"bytes {first}-{end}/{len(LONG_JOB)}")
        self.send_header("Content-Length", str(end + 1 - first))
        self.end_headers()
        return LONG_JOB[first:end + 1]

    def do_GET(self):
        body = self.do_HEAD()
        try:
            self.wfile.write(body[:len(body) // 4])
            self.server.flowing.wait()
            self.wfile.write(body[len(body) // 4:])
        except ConnectionError:
            pass

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), FileServer) as made:
        made.flowing = threading.Event()
        made.url = f"http://127.0.0.1:{made.server_port}/job"
        threading.Thread(target=made.serve_forever, args=(0.01,)).start()
        yield made
        made.flowing.set()
        made.shutdown()


DOWNLOADERS = {
    "wget": lambda url: ["wget", "-q", "-P", "spool/in", url],
    "aria2": lambda url: ["aria2c", "--auto-save-interval=1", "-d", "spool/in", url],
    "lftp": lambda url: ["lftp", "-c", "set pget:save-status 1s; set pget:min-chunk-size 100000; "
                         f"pget -c -n 2 {url} -o spool/in/job"],
}


@pytest.mark.parametrize("tool", DOWNLOADERS)
def test_a_download(spool, server, tool):
    spool.configure(settle=None)
    spool.start()
    server.flowing.set()
    assert run_tool(spool, *DOWNLOADERS[tool](server.url)).wait(PATIENCE) == 0
    assert_each_solved_once(spool, ["job"])


@pytest.mark.parametrize("tool, control", [("aria2", "job.aria2"),
                                           ("lftp", "job.lftp-pget-status")])
def test_a_download_that_is_killed_and_resumed(spool, server, tool, control):
    spool.configure(settle="100ms", rescan="200ms")
    spool.start()
    with run_tool(spool, *DOWNLOADERS[tool](server.url)) as download:
        try:
            wait_until(lambda: (path := spool.root / "in" / control).exists()
                       and path.stat().st_size, "the control file")
        finally:
            download.kill()
    await_reasons(spool, "", "waiting", {"job": "downloading"})
    spool.stop()
    assert spool.once() == 2 and spool.files("out") == []

    spool.start()
    server.flowing.set()
    assert run_tool(spool, *DOWNLOADERS[tool](server.url)).wait(PATIENCE) == 0
    assert_each_solved_once(spool, ["job"])
    assert (spool.root / "done" / spool.files("done")[0]).read_bytes() == LONG_JOB


@pytest.mark.parametrize("part", ["a.txt.part", "a.Xq3_-b7Z.txt.part", "a.txt.CRDOWNLOAD"])
def test_a_browsers_placeholder_waits_for_its_bytes(spool, part):
    spool.start()
    inbox = spool.root / "in"
    (inbox / part).write_bytes(BLOCKS_JOB)
    (inbox / "a.txt").touch()
    await_reasons(spool, "", "waiting", {"a.txt": "downloading"})
    (inbox / part).rename(inbox / "a.txt")
    assert_each_solved_once(spool, ["a.txt"])


def test_an_abandoned_upload_holds_up_no_whole_file(spool):
    run_jobs(spool, {"job.part": b"3\n", "job": BLOCKS_JOB})
    assert_each_solved_once(spool, ["job"])


def test_a_download_goes_on_when_its_control_file_is_removed(spool):
    spool.configure(rescan="100ms")
    spool.start()
    spool.drop("job.aria2", b"")
    spool.drop("job", BLOCKS_JOB)
    await_reasons(spool, "", "waiting", {"job": "downloading"})
    (spool.root / "in/job.aria2").unlink()
    assert_each_solved_once(spool, ["job"])
