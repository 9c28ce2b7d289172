"""The error that users are meant to read."""


class InputError(ValueError):
    """A file, option or array cannot be used. The message names the cause and, if known, the fix.

    The command lines print it without a traceback.
    """
