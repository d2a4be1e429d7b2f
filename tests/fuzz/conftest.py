import shutil

import pytest

from bench import Bench


@pytest.fixture
def bench(tmp_path):
    if not (shutil.which("clang") and shutil.which("afl-fuzz")):
        pytest.skip("needs clang and afl++")
    folder = tmp_path / "it's a $folder"
    folder.mkdir()
    return Bench(folder)
