import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture
def spool(tmp_path):
    """A spool whose daemon, if the test leaves it running, must stop cleanly."""
    from harness import Spool
    made = Spool(tmp_path)
    yield made
    made.close()
