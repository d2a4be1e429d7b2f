"""Names: odd ones, those that come again, those left alone, and files that are refused."""
import os
import socket
import stat

import pytest
from harness import wait_until
from ledger import Ledger
from scenes import empty

ODD_NAMES = ["two words", " blank ends ", "line\nend", "return\r", "-rf", "$(x) `y`;|*?", "%s%n",
             "\x1b[2J", "žluťoučký", os.fsdecode(b"\xff\xfe latin \xe9"), "back\\slash", "n" * 200,
             "x.out", "0000000000000001+x.out"]
LEFT_ALONE = [".hidden", "~$report.docx", "backup~", "a.tmp", "a.part", "a.partial", "a.filepart",
              "a.crdownload", "a.swp", "Thumbs.db", "desktop.ini", "no-queue/job",
              "puppet/deeper/job", "puppet/.hidden"]


def test_odd_names(spool):
    ledger = empty(spool)
    for name in ODD_NAMES:
        ledger.drop(f"puppet/{name}", b"echo")
        ledger.drop(name, b"puppet")
    ledger.finish()
    lines = spool.log().split("\n")[:-1]
    assert sum(": solved by " in line for line in lines) == 2 * len(ODD_NAMES)
    assert all(line.isprintable() and line[:4].isdigit() for line in lines)


def test_left_alone(spool):
    ledger = empty(spool)
    for name in LEFT_ALONE:
        ledger.drop(name, b"puppet")
    assert spool.once() == 0
    assert (spool.files("in"), spool.files("out")) == (sorted(LEFT_ALONE), [])


def test_ignore_replaces_the_patterns(spool):
    ledger = empty(spool, ignore="*.skip")
    ledger.drop("a.tmp", b"puppet")
    ledger.drop("a.skip", b"puppet")
    assert spool.once() == 0
    assert (spool.files("in"), spool.files("out")) == (["a.skip"], ["a.tmp.out"])


def make_socket(path):
    with socket.socket(socket.AF_UNIX) as listener:
        folder = os.open(path.parent, os.O_PATH)  # The whole path may be too long to bind.
        listener.bind(f"/proc/self/fd/{folder}/{path.name}")
        os.close(folder)


def make_device(path):
    try:
        os.mknod(path, stat.S_IFCHR | 0o600, os.makedev(1, 5))
    except PermissionError:
        pytest.skip("needs CAP_MKNOD")


@pytest.mark.parametrize("make, what", [
    (lambda path: path.symlink_to("../../../spoold.conf"), "a symbolic link"),
    (lambda path: path.symlink_to("nowhere"), "a symbolic link"),
    (lambda path: path.symlink_to("../../.."), "a symbolic link"),
    (os.mkfifo, "a FIFO"), (make_socket, "a socket"), (make_device, "a device")],
    ids=["link", "dangling link", "link to a folder", "fifo", "socket", "device"])
def test_what_is_no_file_is_refused(spool, make, what):
    empty(spool)
    spool.start()
    make(spool.root / "in/puppet/thing")
    assert spool.error("puppet/thing") == \
        f"thing: error: refused: it is {what}, and only regular files are read\n"
    [kept] = spool.files("failed")
    assert not stat.S_ISREG((spool.root / "failed" / kept).lstat().st_mode)


def test_max_input(spool):
    ledger = empty(spool, max_input="1K")
    ledger.drop("puppet/fits", b"x" * 1024)
    ledger.drop("puppet/over", b"x" * 1025)
    with (spool.root / "in/huge").open("wb") as file:
        file.truncate(1 << 40)
    assert spool.once() == 1
    assert spool.result("puppet/fits") == b"x" * 1024
    assert "max_input" in spool.error("puppet/over") and "max_input" in spool.error("huge")


def test_names_that_are_too_long_get_errors_of_their_own(spool):
    ledger = empty(spool)
    names = ["n" * 201, "n" * 254 + "a", "n" * 254 + "b", "é" * 127]
    for name in names:
        ledger.drop(name, b"puppet")
    assert spool.once() == 1
    errors = [(spool.root / "out" / file).read_text() for file in spool.files("out")]
    assert sorted(errors) == [f"{name}: error: refused: its name is longer than 200 bytes\n"
                              for name in sorted(names)]
    assert len(spool.files("failed")) == len(names)


def test_a_name_again_and_again(quick_spool):
    spool, ledger = quick_spool, Ledger(quick_spool)
    spool.start()
    for number in range(50):
        ledger.drop("puppet/same", b"%s %d" % (b"fail" if number % 3 == 0 else b"echo", number))
        wait_until(lambda: not spool.files("in"))
    wait_until(lambda: len(spool.files("out")) == 50)
    assert spool.result("puppet/same") == b"echo 49"
    ledger.check_final()


def test_a_name_again_while_its_job_runs(spool):
    spool.configure(workers=4)
    spool.start()
    spool.drop("puppet/same", b"sleep 300")
    wait_until(lambda: not spool.files("in"))
    spool.drop("puppet/same", b"fail")
    wait_until(lambda: not spool.files("in"))
    # From the moment that the new file has left in/, the plain name is its alone.
    assert "puppet/same.out" not in spool.files("out")
    assert "told to fail" in spool.error("puppet/same")
    [first] = spool.files("done")
    first_id = os.path.basename(first).split(".")[0]
    assert spool.files("out") == [f"puppet/same.{first_id}.out", "puppet/same.err"]


def test_nothing_in_out_is_overwritten(spool):
    """Not even what somebody put there, under the very names that the daemon would choose."""
    ledger = empty(spool)
    assert spool.once() == 0
    out = spool.root / "out/puppet"
    for name in ("job.out", "job.0000000001000000.out"):
        (out / name).write_text(name)
        os.utime(out / name, (1, 1))
    (out / "job.err").symlink_to(spool.config)
    ledger.drop("puppet/job", b"echo")
    settings = spool.config.read_text()
    assert spool.once() == 0
    assert sorted(path.read_text() for path in out.iterdir()) == \
        sorted(["echo", "job.out", "job.0000000001000000.out", settings])
