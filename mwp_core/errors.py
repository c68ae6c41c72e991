"""Failures that a user can act on. Each message is one line that says what to change."""


class RealmwpError(Exception):
    """Base of every expected failure; the command line prints it without a traceback."""


class InputError(RealmwpError, ValueError):
    """A problem, option or file that cannot be used as given."""


class LimitError(InputError):
    """Input past one of the stated limits."""


class ExpressionError(InputError):
    """An expression that cannot be read, or has no value."""


class ArtifactError(RealmwpError):
    """A model or memory folder that is missing, damaged or too new."""


class UnavailableError(RealmwpError):
    """A service, store or device that the work needs cannot be reached."""
