"""The one error that users are meant to read."""


class InputError(ValueError):
    """Bad input or params. Commands print its message alone, so it names the cause and the fix."""
