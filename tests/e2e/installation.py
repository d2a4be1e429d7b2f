"""Installs the build, as a user would."""
import os

from harness import BUILD, run


def must_run(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()
    return result.stdout.decode()


def install(prefix, cwd=None, **environment):
    must_run("cmake", "--install", BUILD, "--prefix", prefix, cwd=cwd,
             env={**os.environ, **environment})


def environment_for(prefix):
    return {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
