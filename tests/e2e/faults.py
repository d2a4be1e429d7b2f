"""Makes chosen calls of the daemon go wrong. tests/faults/rules.h explains the rules."""
import os

from harness import BUILD, SANITIZED

ALWAYS = 2 ** 31
SYNCS = ("fsync", "syncfs")
RENAMES = ("renameat", "renameat2")
ALLOCATIONS = ("malloc", "calloc", "realloc")

# Between two of these, nothing that the daemon does can show on the disk.
CHANGES = (*SYNCS, *RENAMES, "write", "futimens", "mkdir", "mkdirat", "fchmod", "linkat",
           "unlinkat")


def rule(action, calls, path, number=0, first=1, last=ALWAYS):
    """`calls` is a tuple of names, or None for all."""
    names = f",{','.join(calls)}," if calls else "*"
    return f"{action} {names} {path} {first} {last} {number}"


def nth(count, action, calls, path, number=0):
    return rule(action, calls, path, number, count, count)


def faulty(*rules, neighbour=False):
    """The daemon's environment. A `neighbour` has written 1 GiB and not synced it."""
    library = (BUILD / "tests/faults/libfaults.so").resolve(strict=True)
    environment = {**os.environ, "LD_PRELOAD": str(library), "FAULTS": "\n".join(rules),
                   "FAULTS_DIRTY": str(neighbour << 20)}
    if SANITIZED:
        environment["ASAN_OPTIONS"] = \
            environment.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return environment


def acts(spool, action):
    """What the rules with this action have done so far, each as (call, path)."""
    prefix = f"fault: {action} "
    return [tuple(line[len(prefix):].split(" ", 1))
            for line in spool.log().split("\n") if line.startswith(prefix)]
