"""The campaign runner. command.py is the way in."""

import sys

if sys.hexversion < 0x030B0000:
    print(f"error: this needs Python 3.11 or later, not {sys.version.split()[0]}", file=sys.stderr)
    sys.exit(2)


class CannotRun(Exception):
    """The campaign cannot go on, for a reason that is no finding."""
