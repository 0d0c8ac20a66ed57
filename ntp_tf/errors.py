"""Failures that a user can act on. The command line prints them as one message."""


class NtpError(Exception):
    """Base of the errors whose message is written for the user."""

    exit_status: int


class InputError(NtpError):
    """A file, option or request is wrong."""

    exit_status = 2


class SetupError(NtpError):
    """Something that the product needs is missing or broken: E, a model, a server, the disk."""

    exit_status = 3


class WriteError(SetupError, OSError):
    """A file could not be written. Code that can do without the file catches it as an OSError."""
