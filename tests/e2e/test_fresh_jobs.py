"""Each job of a plugin that is not reusable has a process and a scratch folder to itself."""
import os
import resource

import pytest
from disks import need_mount_namespace
from harness import BLOCKS_JOB, BLOCKS_RESULT, SPOOLCTL, children, run, spoolctl
from plugins import UNRULY_FORKED, compile_plugin, failure, solve

SOURCE = """
#define _GNU_SOURCE
#include <spoold/plugin.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
static int count, library;
__attribute__((constructor)) static void load(void) { library = open("/bin/sh", O_RDONLY); }
static void *rest(void *nothing) { pause(); return nothing; }
static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    %s
    return SPOOLD_OK;
}
SPOOLD_PLUGIN(.name = "fresh", .process = process);
"""


def make(folder, body):
    compile_plugin(folder / "fresh.so", SOURCE % body)
    return folder


def run_batch(spool, folder, queue, jobs, **options):
    spool.configure(plugins=folder, workers=1, settle="0ms")
    assert spool.once() == 0
    for i, job in enumerate(jobs):
        spool.drop(f"{queue}/{i:03}", job)
    spool.once(**options)
    return [spool.outcome(f"{queue}/{i:03}").read_bytes() for i in range(len(jobs))]


@pytest.mark.parametrize("body, expected", [
    ('spoold_printf(output, "%d", count++);', b"0"),
    ('spoold_printf(output, "%d", open("left", O_CREAT | O_EXCL | O_WRONLY, 0) >= 0);', b"1"),
    ('spoold_printf(output, "%d", access(".", W_OK)); chmod(".", 0);', b"0"),
    ('spoold_printf(output, "%ld", lseek(library, 5, SEEK_CUR));', b"5"),
    ('spoold_printf(output, "%d", !getenv("LEFT") && !setenv("LEFT", "", 1));', b"1"),
    ("""for (int fd = 0; fd < 5; fd++)
            count += recv(fd, &library, 1, MSG_DONTWAIT | MSG_PEEK) >= 0 || errno != ENOTSOCK;
        spoold_printf(output, "%d", count);""", b"0"),
], ids=["variable", "file", "mode", "offset", "environment", "socket"])
def test_nothing_of_a_job_reaches_the_next(spool, tmp_path, body, expected):
    assert set(run_batch(spool, make(tmp_path, body), "fresh", [b"x"] * 60)) == {expected}


def test_the_process_that_jobs_are_forked_from_holds_none_of_their_bytes(spool):
    secret = b"a secret of some job"
    spool.configure(plugins=UNRULY_FORKED, workers=1)
    spool.start()
    for size in (1, 10_000):
        spool.drop(f"unruly/{size}", secret * size)
        assert spool.result(f"unruly/{size}") == secret * size
    zygote, = [child for worker in spool.workers() for child in children(worker)]
    with open(f"/proc/{zygote}/maps") as maps, open(f"/proc/{zygote}/mem", "rb", 0) as memory:
        for line in maps:
            start, end = (int(address, 16) for address in line.split()[0].split("-"))
            if " rw" in line and end - start < 64 << 20:
                assert secret not in os.pread(memory.fileno(), end - start, start), line


def test_a_job_cannot_answer_for_the_next(spool):
    results = run_batch(spool, UNRULY_FORKED, "unruly", [b"forge answer"] + [b"b"] * 20)
    assert b"garbage" in results[0] and set(results[1:]) == {b"b"}


def test_the_scratch_folder_is_gone_after_a_crash(tmp_path):
    make(tmp_path, 'puts(mkdtemp(strdup("XXXXXX")) ? getenv("HOME") : ""); abort();')
    (tmp_path / "tmp").mkdir()
    result = solve("", solver="fresh", folder=tmp_path, env={"TMPDIR": str(tmp_path / "tmp")})
    assert f"it last printed: {tmp_path}/tmp/spoold-scratch." in failure(result)
    assert os.listdir(tmp_path / "tmp") == []


def test_without_a_scratch_folder_only_a_job_that_needs_one_waits(tmp_path):
    nowhere = {"TMPDIR": str(tmp_path / "absent")}
    assert spoolctl("solve", stdin=BLOCKS_JOB, env=nowhere).stdout == BLOCKS_RESULT
    result = solve("", solver="fresh", folder=make(tmp_path, "tmpfile();"), env=nowhere)
    assert "cannot make a scratch folder: No such file or directory" in failure(result, 2)


@pytest.mark.parametrize("ending", ["return SPOOLD_ERROR;", "abort();"])
def test_a_job_that_fails_on_a_full_disk_is_postponed(tmp_path, ending):
    need_mount_namespace()
    make(tmp_path, f'if (fprintf(fopen("f", "w"), "%*s", 9 << 20, "") < 0) {ending}')
    result = run("unshare", "-m", "sh", "-ec", f"""export TMPDIR={tmp_path}/tmp; mkdir -p $TMPDIR
        mount -t tmpfs -o size=1M none $TMPDIR
        {SPOOLCTL} solve --plugins {tmp_path} --solver fresh""")
    assert "cannot write in the scratch folder: No space left" in failure(result, 2)


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes a user of its own")
def test_a_job_that_cannot_be_forked_is_postponed():
    user = str(3_000_000 + os.getpid())
    result = run("prlimit", "--nproc=3", "setpriv", "--reuid", user, "--regid", user,
                 "--clear-groups", "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search",
                 SPOOLCTL, "solve", "--plugins", UNRULY_FORKED, "--solver", "unruly",
                 env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert "cannot start a process: Resource temporarily unavailable" in failure(result, 2)


def test_a_result_over_the_daemons_own_file_size_limit_is_postponed(tmp_path):
    make(tmp_path, 'spoold_printf(output, "%*s", 50000, "");')
    result = solve("", solver="fresh", folder=tmp_path,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)))
    assert "File too large" in failure(result, 2)


@pytest.mark.parametrize("body, message", [
    ("""pthread_attr_t small;
        pthread_attr_init(&small);
        pthread_attr_setstacksize(&small, 1 << 17);
        while (count++ < 300)
            pthread_create(&(pthread_t){0}, &small, rest, NULL);
        pause();""", "too many processes and threads: the limit is 256"),
    ("""while (count++ < 80)
            fprintf(tmpfile(), "%*s", 1 << 20, "");
        pause();""", "scratch folder too large: the limit is 66M"),
], ids=["threads", "files"])
def test_threads_and_files_are_bounded(tmp_path, body, message):
    result = solve("", "-o", "memory=64M", "-o", "max_input=1M", "-o", "max_output=1M",
                   solver="fresh", folder=make(tmp_path, body))
    assert message in failure(result)
