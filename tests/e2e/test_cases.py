"""The public cases with known answers, through the client and through a running daemon."""
import shutil

import pytest
from harness import BUILD, CASES, run, spoolctl

INPUTS = sorted(CASES.glob("*/*.in"))
pytestmark = pytest.mark.skipif(not INPUTS, reason=f"there are no public cases in {CASES}")


@pytest.mark.parametrize("case", INPUTS, ids=[f"{case.parent.name}/{case.stem}" for case in INPUTS])
def test_solve(case):
    result = spoolctl("solve", "--solver", case.parent.name, case)
    assert (result.returncode, result.stdout) == (0, case.with_suffix(".out").read_bytes())


def test_hdu_padding():
    case = CASES / "blocks/archive101.in"
    assert spoolctl("solve", "-o", "format=hdu", case).stdout == \
        case.with_suffix(".hdu").read_bytes()


@pytest.mark.parametrize("installed", [False, True], ids=["build tree", "moved prefix"])
def test_daemon_routes_and_answers_every_case(spool, tmp_path, installed):
    if installed:
        assert run("cmake", "--install", BUILD, "--prefix", tmp_path / "first").returncode == 0
        spool.program = (tmp_path / "first").rename(tmp_path / "second") / "bin/spoold"
    spool.configure(plugins=None)
    spool.start()
    for case in INPUTS:
        shutil.copy(case, spool.root / "in" / f"{case.parent.name}-{case.stem}")
    for case in INPUTS:
        assert spool.result(f"{case.parent.name}-{case.stem}") == \
            case.with_suffix(".out").read_bytes()
