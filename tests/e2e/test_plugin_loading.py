"""A solver's code changes only at a start or a reload, and loading holds nothing up."""
import os
import resource
import shutil
import signal
import time

import pytest
from harness import BLOCKS_JOB, BLOCKS_RESULT, SPOOLD, plugin_folder, run, spoolctl, wait_until
from plugins import compile_plugin, solve, unruly_at_load, wait_for_sleeper, without

FIRST = plugin_folder("puppet") / "puppet.so"
SECOND = plugin_folder("puppet2") / "puppet2.so"


@pytest.fixture
def plugin(spool, tmp_path):
    """The path of the spool's own copy of the puppet."""
    (tmp_path / "plugins").mkdir(0o755)
    spool.configure(plugins=tmp_path / "plugins", settle="0ms", jobs_per_worker=2)
    return tmp_path / "plugins" / os.path.basename(shutil.copy(FIRST, tmp_path / "plugins"))


def versions(spool, name):
    """Of the code that answers in a worker that is running, and in new ones."""
    for i in range(4):
        spool.drop(f"puppet/{name}{i}", b"whoami")
    return {spool.result(f"puppet/{name}{i}").split()[0] for i in range(4)}


@pytest.mark.parametrize("change", [
    lambda plugin: shutil.copy(SECOND, plugin),
    lambda plugin: plugin.write_bytes(b""),
    lambda plugin: os.rename(shutil.copy(SECOND, plugin.parent / "new"), plugin),
    lambda plugin: shutil.rmtree(plugin.parent),
], ids=["overwritten", "emptied", "replaced", "removed"])
def test_a_changed_file_changes_nothing(spool, plugin, change):
    spool.start()
    spool.drop("puppet/running", b"sleep 100000")
    worker = wait_for_sleeper(spool)
    change(plugin)
    os.kill(worker, signal.SIGUSR1)
    assert spool.result("puppet/running") == b"sleep 100000"
    assert worker in spool.processes()
    assert versions(spool, "after") == {b"1"}


def test_a_reload_keeps_a_solver_until_its_file_is_mended_or_removed(spool, plugin):
    spool.start()
    plugin.write_bytes(SECOND.read_bytes()[:3000])
    for attempt in "ab":
        assert spool.reload()
        assert versions(spool, attempt) == {b"1"}
    assert f"cannot load {plugin}: " in spool.log()
    assert "the solver puppet stays as it was" in spool.log()

    shutil.copy(SECOND, plugin)
    assert spool.reload()
    assert versions(spool, "mended") == {b"2"}

    plugin.unlink()
    assert spool.reload()
    counts = [int(line.split("reloaded: ")[1].split()[0])
              for line in spool.log().splitlines() if "reloaded: " in line]
    assert counts[-1] == counts[-2] - 1


@pytest.mark.parametrize("search", ["$ORIGIN/../lib", "/nowhere:${ORIGIN}/../lib"])
@pytest.mark.parametrize("tags", ["--enable-new-dtags", "--disable-new-dtags"])
def test_libraries_are_found_by_origin(tmp_path, search, tags):
    for folder in ("lib", "plugins"):
        (tmp_path / folder).mkdir(0o755)
    compile_plugin(tmp_path / "lib/libinner.so", "int inner(void) { return 42; }")
    compile_plugin(tmp_path / "lib/libouter.so",
                   "int inner(void); int outer(void) { return inner(); }",
                   f"-L{tmp_path}/lib", "-Wl,--no-as-needed,-linner,-rpath,$ORIGIN")
    compile_plugin(tmp_path / "plugins/linked.so", """
        #include <spoold/plugin.h>
        int outer(void);
        static enum spoold_status process(const struct spoold_input *i, struct spoold_output *o)
        { return !spoold_printf(o, "%s %d", "$ORIGIN", outer()); }
        SPOOLD_PLUGIN(.name = "linked", .process = process);
        """, f"-L{tmp_path}/lib", f"-Wl,--no-as-needed,-louter,{tags},-rpath,{search}")
    # Landlock would show it only the system's folders, where a test cannot put libraries.
    result = solve("", solver="linked", folder=tmp_path / "plugins",
                   preexec_fn=without("landlock_create_ruleset"))
    assert result.stdout == b"$ORIGIN 42", result.stderr


def test_a_plugin_larger_than_the_file_size_limit_loads():
    result = spoolctl("solve", "--solver", "blocks", stdin=BLOCKS_JOB,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512)))
    assert result.stdout == BLOCKS_RESULT, result.stderr


@pytest.mark.parametrize("stage", ["start", "reload"])
def test_a_plugin_that_hangs_does_not_delay_a_stop(spool, plugin, stage):
    if stage == "reload":
        spool.start()
    unruly_at_load(plugin.parent, "sleep 1000")
    if stage == "reload":
        spool.daemon.send_signal(signal.SIGHUP)
    else:
        spool.spawn()
    wait_for_sleeper(spool)
    spool.daemon.terminate()
    assert spool.daemon.wait(5) == 0  # The plugin would be given up only after 10 s.


def test_a_storm_of_reloads_is_merged_and_the_last_one_counts(spool, plugin):
    spool.start()
    began = time.monotonic()
    for _ in range(100):
        spool.daemon.send_signal(signal.SIGHUP)
        time.sleep(0.01)
    spool.configure("[queue last]\nsolver = puppet\n", plugins=plugin.parent)
    spool.daemon.send_signal(signal.SIGHUP)
    wait_until((spool.root / "in/last").is_dir, "the last reload")
    assert spool.log().count("reloaded") <= 1 + (time.monotonic() - began) / 0.25


def test_plugins_load_with_descriptors_for_one_worker(tmp_path):
    """So a further plugin takes just one more: for its copy."""
    def least_descriptors(folder):
        for limit in range(16, 100):
            result = spoolctl("solvers", "--plugins", folder, preexec_fn=lambda: resource.setrlimit(
                resource.RLIMIT_NOFILE, (limit, limit)))
            if result.returncode == 0:
                assert result.stderr == b""
                return limit
            assert b"open files" in result.stderr
    tmp_path.chmod(0o755)
    assert least_descriptors(FIRST.parent) == least_descriptors(tmp_path) + 1


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes a user who has no other process")
def test_plugins_load_with_room_for_one_worker():
    user = str(3_000_000 + os.getpid())
    result = run("prlimit", "--nproc=3", "setpriv", "--reuid", user, "--regid", user,
                 "--clear-groups", "--inh-caps=+dac_read_search",
                 "--ambient-caps=+dac_read_search", SPOOLD.with_name("spoolctl"), "solvers",
                 env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert (result.returncode, result.stderr) == (0, b"")
    assert b"blocks" in result.stdout
