"""The campaign runner. command.py is the way in."""


class CannotRun(Exception):
    """The campaign cannot go on, for a reason that is no finding."""
