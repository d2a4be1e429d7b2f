"""Makes and runs plugins for the tests of the sandbox and the catalog."""
import ctypes
import errno
import struct
from pathlib import Path

import pytest
from harness import SANITIZED, SOURCE, plugin_folder, run, spoolctl, wait_until

UNRULY = plugin_folder("unruly")
UNRULY_FORKED = plugin_folder("unruly_forked")

needs_memory_limit = pytest.mark.skipif(
    SANITIZED, reason="under AddressSanitizer a worker has no limit on its address space")

ECHO = """
#include <spoold/plugin.h>
static enum spoold_status echo(const struct spoold_input *input, struct spoold_output *output)
{
    spoold_write(output, input->data, input->size);
    return SPOOLD_OK;
}
"""


def solve(data, *flags, solver="unruly", folder=UNRULY, **options):
    return spoolctl("solve", "--plugins", folder, "--solver", solver, *flags,
                    stdin=data.encode() if isinstance(data, str) else data, **options)


def failure(result, status=1):
    """The message of a command that must have failed, with nothing on standard output."""
    assert (result.returncode, result.stdout) == (status, b""), result.stderr
    return result.stderr.decode()


def compile_plugin(path, source, *flags):
    result = run("cc", "-shared", "-fPIC", "-I", SOURCE / "plugins/include", *flags, "-x", "c",
                 "-", "-o", path, stdin=source.encode())
    assert result.returncode == 0, result.stderr
    path.chmod(0o755)
    return path


def echo_plugin(folder, name, probe=None):
    """`probe` is a C expression of `data` and `size`."""
    source = ECHO + f"static int probe(const char *data, size_t size) {{ return {probe or 0}; }}\n"
    return compile_plugin(folder / f"{name}.so", source + f"""SPOOLD_PLUGIN(
        .name = "{name}", .process = echo, .probe = {"probe" if probe else "NULL"});""")


def unruly_at_load(folder, order):
    """Puts into `folder` a copy of the unruly plugin whose constructor obeys `order`."""
    code = bytearray((UNRULY / "unruly.so").read_bytes())
    start = code.index(b"<order at load>")
    code[start:start + 1024] = order.encode().ljust(1024, b"\0")
    (folder / "unruly.so").write_bytes(code)
    (folder / "unruly.so").chmod(0o755)
    return folder


def wait_for_sleeper(spool):
    """The id of a process whose job is asleep."""
    def sleeps(worker):
        try:
            return "nanosleep" in Path(f"/proc/{worker}/wchan").read_text()
        except OSError:
            return False
    return wait_until(lambda: next(filter(sleeps, spool.processes()), None), "a sleeping job")


def without(*calls):
    """A preexec_fn after which the child's kernel seems to lack these system calls."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    allow, fail = 0x7fff0000, 0x50000 | errno.ENOSYS

    def install():
        context = ctypes.c_void_p(library.seccomp_init(allow))
        for call in calls:
            number = library.seccomp_syscall_resolve_name(call.encode())
            assert library.seccomp_rule_add(context, fail, number, 0) == 0
        if "seccomp" in calls:  # Also by the older way: argument 0 equal to PR_SET_SECCOMP.
            number = library.seccomp_syscall_resolve_name(b"prctl")
            condition = struct.pack("IIQQ", 0, 4, 22, 0)
            assert library.seccomp_rule_add_array(context, fail, number, 1, condition) == 0
        assert library.seccomp_load(context) == 0
    return install
