"""Runs programs as solvers, with no daemon."""
import os

import pytest
from harness import SPOOLD, run, spoolctl

needs_landlock = pytest.mark.skipif(
    b"no Landlock" in run(SPOOLD, "--config", os.devnull, "--check").stderr,
    reason="this kernel has no Landlock")

# Each runs its job as a script.
BASH = "/bin/bash {in}"
PYTHON = "/usr/bin/python3 {in}"


def section(command, name="p", **keys):
    return f"[solver {name}]\n" + "".join(f"{key} = {value}\n"
                                          for key, value in {"command": command, **keys}.items())


def solve_with(spool, command, data=b"", *flags, keys={}, **options):
    spool.configure(section(command, **keys), plugins=None)
    return spoolctl("solve", "--config", spool.config, "--solver", "p", *flags,
                    stdin=data.encode() if isinstance(data, str) else data, **options)


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()
