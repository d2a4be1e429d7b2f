"""Plugins around Debian's libraries do real work in the sandbox, with default settings."""
import hashlib
import io
import tarfile

import pytest
from documents import JAPANESE, japanese_pdf
from harness import BUILD
from plugins import compile_plugin, solve


def answer(name, data):
    folder = BUILD / "tests/libraries" / name
    if not folder.exists():
        pytest.skip("it takes scripts/install-packages solvers")
    result = solve(data, solver=name, folder=folder)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def test_openssl_loads_a_provider_and_makes_a_key():
    assert answer("openssl", "abc").split() == [hashlib.sha256(b"abc").hexdigest(),
                                                "a448017aaf21d8525fc10ae87aa6729d"]  # RFC 1320


def test_sqlite_keeps_a_log_and_sorts_on_disk():
    assert answer("sqlite", """
        pragma journal_mode = wal; pragma cache_size = 10; pragma temp_store = file;
        create table t as
            with recursive n(i) as (select 1 union all select i + 1 from n limit 50000)
            select i, hex(randomblob(20)) as noise from n;
        create index by_noise on t(noise); vacuum;
        select count(distinct noise), sum(i) from t;""") == "wal\n50000|1250025000\n"


def test_z3_solves_against_a_timer():
    assert answer("z3", """(set-option :timeout 50000) (declare-const x Int) (assert (> x 0))
                           (assert (= (* x x) 1369)) (check-sat) (eval x)""") == "sat\n37\n"


def test_poppler_reads_its_character_maps():
    """Without them it succeeds, with no text."""
    assert answer("poppler", japanese_pdf()).strip() == JAPANESE


def test_libxml2_decodes_a_legacy_encoding():
    document = '<?xml version="1.0" encoding="KOI8-R"?><a>При<b>вет</b></a>'
    assert answer("xml", document.encode("koi8-r")) == "Привет"


def test_icu_transliterates():
    assert answer("icu", "Москва, Αθήνα") == "Moskva, Athena"


def test_fontconfig_finds_the_systems_fonts():
    assert answer("fonts", "DejaVu Sans Mono") == "DejaVu Sans Mono"


def test_glib_runs_a_pool_of_threads():
    assert answer("glib", "abc") == str(sum(b"abc"))


def test_libarchive_unpacks_with_modes_and_times():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:xz") as archive:
        member = tarfile.TarInfo("deep/file")
        member.size, member.mode, member.mtime = 3, 0o751, 86400
        archive.addfile(member, io.BytesIO(b"abc"))
    assert answer("archive", packed.getvalue()) == "deep/file 751 3 86400\n"


def test_glibc_has_its_data_files_and_threads():
    assert answer("libc", "lookup").splitlines() == [
        "При", "É", "09:00 JST", "tcp ssh", "8 random bytes", "unnamed", "named", "joined"]


PARALLEL = """
#include <spoold/plugin.h>
static long sum(void)
{
    long total = 0, threads = 0;
#pragma omp parallel num_threads(4) reduction(+ : threads)
    {
        threads = 1;
#pragma omp for reduction(+ : total)
        for (long i = 1; i <= 1000; i++)
            total += i;
    }
    return total * 10 + threads;
}
static long earlier;
__attribute__((constructor)) static void load(void) { earlier = AT_LOAD ? sum() * 0 : 0; }
static enum spoold_status process(const struct spoold_input *input, struct spoold_output *output)
{
    spoold_printf(output, "%ld %ld", sum(), earlier++);
    return SPOOLD_OK;
}
SPOOLD_PLUGIN(.name = "parallel", .process = process);
"""


def test_openmp_runs_its_threads(tmp_path):
    compile_plugin(tmp_path / "parallel.so", PARALLEL, "-fopenmp", "-DAT_LOAD=0")
    assert solve("", solver="parallel", folder=tmp_path).stdout == b"5005004 0"


def test_threads_that_a_constructor_starts_are_there_for_every_job(spool, tmp_path):
    """A forked copy would lack them, and OpenMP would wait for them for ever."""
    compile_plugin(tmp_path / "parallel.so", PARALLEL, "-fopenmp", "-DAT_LOAD=1")
    spool.configure(plugins=tmp_path, workers=1, settle="0ms")
    assert spool.once() == 0
    for i in range(8):
        spool.drop(f"parallel/{i}", b"x")
    assert spool.once() == 0
    assert {spool.result(f"parallel/{i}") for i in range(8)} == {b"5005004 0"}
