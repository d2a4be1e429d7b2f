"""File systems of the tests' own, in a mount namespace that ends with the test process."""
import contextlib
import ctypes
import fcntl
import functools
import os
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from harness import wait_until

CLONE_NEWNS = 0x20000
FS_IOC_SHUTDOWN = 0x8004587D
WITHOUT_FLUSHING = struct.pack("I", 2)


def need_program(name):
    if not shutil.which(name):
        pytest.skip(f"needs the program {name}")


@functools.cache
def has_own_mounts():
    return (ctypes.CDLL(None).unshare(CLONE_NEWNS) == 0
            and subprocess.run(["mount", "--make-rprivate", "/"]).returncode == 0)


def mount(*command):
    need_mount_namespace()
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        pytest.skip(f"needs the right to mount: {result.stderr.strip()}")


@contextlib.contextmanager
def spool_on(spool, *command):
    """Moves the spool to what `command` mounts. Its settings and its log stay where they are."""
    point = spool.home / "mount"
    point.mkdir()
    mount(*command, point)
    spool.home, spool.root = point, point / "spool"
    spool.configure()
    try:
        yield point
    finally:
        try:
            spool.close()
        finally:
            subprocess.run(["umount", "--lazy", point], check=True)


def spool_on_tmpfs(spool, size):
    return spool_on(spool, "mount", "-t", "tmpfs", "-o", f"size={size},nr_inodes=0", "tmpfs")


@contextlib.contextmanager
def spool_on_image(spool, kind, megabytes=320, flags=()):
    """Gives the image's path."""
    need_program(f"mkfs.{kind}")
    image = spool.home / "image"
    with image.open("wb") as file:
        file.truncate(megabytes << 20)
    try:
        subprocess.run([f"mkfs.{kind}", "-q", *flags, image], check=True)
        with spool_on(spool, "mount", "-o", "loop", image):
            yield image
    finally:
        image.unlink()


def is_btrfs(point):
    return subprocess.check_output(["stat", "--file-system", "-c", "%T", point]) == b"btrfs\n"


def cut_power(image, point, daemon):
    """Stops the file system where it stands. What it has not written out is lost."""
    if is_btrfs(point):
        # Few kernels can shut it down, so the image is copied while nothing writes to it.
        daemon.kill()
        daemon.wait()
        subprocess.run(["cp", "--sparse=always", image, image.with_suffix(".cut")], check=True)
        return
    folder = os.open(point, os.O_RDONLY | os.O_DIRECTORY)
    try:
        # Aimed at any other file system, this would stop that one.
        device = os.fstat(folder).st_dev
        backing = Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}/loop/backing_file")
        assert backing.read_text() == f"{image}\n"
        fcntl.ioctl(folder, FS_IOC_SHUTDOWN, WITHOUT_FLUSHING)
    finally:
        os.close(folder)
    daemon.kill()
    daemon.wait()


def restore_power(image, point):
    # A killed daemon's workers may have an input open for a moment longer.
    wait_until(lambda: subprocess.run(["umount", point]).returncode == 0, "the unmount")
    if image.with_suffix(".cut").exists():
        image.with_suffix(".cut").replace(image)
    subprocess.run(["mount", "-o", "loop", image, point], check=True)


def need_mount_namespace():
    if not has_own_mounts():
        pytest.skip("needs root with CAP_SYS_ADMIN, for a mount namespace")
