import contextlib
import itertools
import os
import tempfile

import pytest

pytest.register_assert_rewrite("harness", "plugins", "ledger")


@pytest.fixture
def spool(tmp_path):
    """A spool whose daemon, if the test leaves it running, must stop cleanly."""
    from harness import Spool
    made = Spool(tmp_path)
    yield made
    made.close()


@pytest.fixture
def quick_spool():
    """The same in memory, where a sync costs nothing and waits for no other program."""
    from harness import Spool
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as home:
        made = Spool(home)
        yield made
        made.close()


@pytest.fixture
def make_cluster(tmp_path):
    """Starts a broker with the given options. It and its daemons are ended after the test."""
    from cluster import Cluster
    homes = (tmp_path / f"cluster{number}" for number in itertools.count())
    with contextlib.ExitStack() as stack:
        yield lambda **options: Cluster(next(homes), stack, **options)


@pytest.fixture
def cluster(make_cluster):
    return make_cluster()
