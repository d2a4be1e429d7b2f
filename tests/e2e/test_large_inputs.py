"""A plugin reads a large input in place, whatever its producer then does to the file."""
import os
import signal
import subprocess
from pathlib import Path

import pytest
from client import finish
from harness import SPOOLCTL, descendants, plugin_folder, wait_until
from plugins import compile_plugin

SIZE = 1 << 20
JOB = b"sleep 60000\n".ljust(SIZE + 100, b"a")


@pytest.fixture(autouse=True)
def needs_a_local_disk(tmp_path):
    kind = subprocess.check_output(["stat", "--file-system", "-c", "%T", tmp_path], text=True)
    if kind.strip() not in ("ext2/ext3", "xfs", "btrfs", "tmpfs", "overlayfs"):
        pytest.skip(f"inputs on {kind.strip()} are copied")


def sleeper(parent, path, mapped=True):
    """The process that sleeps in the plugin, with or without the file mapped."""
    def fits(process):
        try:
            maps, call = (Path(f"/proc/{process}/{name}").read_text() for name in ("maps", "wchan"))
        except OSError:
            return False
        return "nanosleep" in call and (f" {path.stat().st_ino} " in maps) == mapped
    return wait_until(lambda: next(filter(fits, descendants(parent)), None), "the plugin's sleep")


def overwrite(path):
    """Its size and date stay, as with `rsync --inplace -t`."""
    before = path.stat()
    with path.open("r+b") as file:
        file.write(b"b" * before.st_size)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def shorten(path):
    path.write_bytes(b"b" * 100)


def append(path):
    overwrite(path)
    with path.open("ab") as file:
        file.write(b"more")


@pytest.mark.parametrize("change", [overwrite, shorten, append])
def test_a_job_whose_input_changes_gets_the_result_of_what_is_filed(spool, change):
    spool.start()
    source = spool.home / "source"
    source.write_bytes(JOB)
    os.link(source, spool.home / "link")
    (spool.home / "link").rename(spool.root / "in/puppet/a")
    reader = sleeper(spool.daemon.pid, source)
    change(source)
    os.kill(reader, signal.SIGUSR1)
    assert spool.result("puppet/a") == source.read_bytes()


def solve_while(tmp_path, disturb):
    source = tmp_path / "source"
    source.write_bytes(JOB)
    client = subprocess.Popen([SPOOLCTL, "solve", "--plugins", plugin_folder("puppet"), "--solver",
                               "puppet", source], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    disturb(source, sleeper(client.pid, source), client)
    return *finish(client), source.read_bytes()


def test_solve_gives_no_result_of_two_versions(tmp_path):
    def disturb(source, reader, _):
        overwrite(source)
        os.kill(reader, signal.SIGUSR1)
    code, out, errors, now = solve_while(tmp_path, disturb)
    assert (code, errors) == (0, b"") and out == now


def test_solve_does_not_blame_the_solver_for_a_shortened_file(tmp_path):
    def disturb(source, reader, _):
        shorten(source)
        os.kill(reader, signal.SIGUSR1)
    code, out, errors, _ = solve_while(tmp_path, disturb)
    assert (code, out) == (2, b"") and b"it has become shorter" in errors


def test_a_page_that_cannot_be_read_fails_no_job(tmp_path):
    def disturb(source, reader, client):
        os.kill(reader, signal.SIGBUS)
        os.kill(sleeper(client.pid, source, mapped=False), signal.SIGUSR1)
    assert solve_while(tmp_path, disturb) == (0, JOB, b"", JOB)


def test_a_zero_byte_follows_each_input_and_no_earlier_input_does(spool, tmp_path):
    (tmp_path / "plugins").mkdir()
    compile_plugin(tmp_path / "plugins/length.so", """
        #include <spoold/plugin.h>
        #include <string.h>
        static enum spoold_status measure(const struct spoold_input *in, struct spoold_output *out)
        {
            spoold_printf(out, "%zu %d", strlen(in->data), in->data[in->size + 1]);
            memset((char *)in->data, 'w', in->size);
            return SPOOLD_OK;
        }
        SPOOLD_PLUGIN(.name = "length", .process = measure, .reusable = true);""")
    spool.configure(plugins=tmp_path / "plugins", workers=1)
    spool.start()
    for size in 5 * SIZE + 1, 4 * SIZE, SIZE - 1, 65537, 65536, 5:
        spool.drop(f"length/{size}", b"a" * size)
        assert spool.result(f"length/{size}") == b"%d 0" % size
    assert all(set(path.read_bytes()) == {ord("a")} for path in spool.root.glob("done/length/*"))
