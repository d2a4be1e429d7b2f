"""Keeps tests that are about time from depending on how busy the machine is."""
import contextlib
import os
import signal
import time

import pytest


@contextlib.contextmanager
def held_still(spool):
    """The daemon sees nothing of what happens inside until it is over, and then all the events."""
    spool.daemon.send_signal(signal.SIGSTOP)
    os.waitpid(spool.daemon.pid, os.WUNTRACED)
    try:
        yield
    finally:
        spool.daemon.send_signal(signal.SIGCONT)


def append_slowly(path, pieces, began=None):
    """Closes the file after each piece, and comes back within the default `settle`."""
    began = began or time.monotonic()
    for piece in pieces:
        previous, began = began, time.monotonic()
        with path.open("ab") as file:
            file.write(piece)
        if time.monotonic() - previous > 0.95:
            pytest.skip("the machine is too busy for this producer to keep its pace")
        time.sleep(0.2)
