"""Jobs that other machines solve, while everything works."""
import contextlib
import random

import pytest
from cluster import Cluster, why_not
from harness import BLOCKS_JOB, BLOCKS_RESULT

pytestmark = pytest.mark.skipif(bool(why_not()), reason=str(why_not()))


@pytest.fixture
def cluster(tmp_path):
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path, stack)


def test_jobs(cluster):
    spool = cluster.spool()
    cluster.machine()
    spool.drop("a", BLOCKS_JOB)
    big = random.randbytes(30 << 20)
    spool.drop("puppet/b", big)
    assert spool.result("a") == BLOCKS_RESULT
    assert spool.result("puppet/b") == big
