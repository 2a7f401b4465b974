class Error(Exception):
    """A job failed. The message is the one that the muster command prints."""

    __module__ = "muster"


class MusterWarning(UserWarning):
    """A job goes on, but something in its input or its options deserves a look."""

    __module__ = "muster"
