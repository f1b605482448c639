"""How commands and stages end early: in one line, unless the fault is ours."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from viewshift.core.errors import InputError

INTERRUPTED = 130
# Python holds a file name's bytes that are not UTF-8 as these characters.
_NOT_UTF8 = re.compile(r"[^/\n]*[\udc80-\udcff][^/\n]*")


@contextmanager
def one_line_endings(disk_advice: str = "") -> Iterator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Printing an odd name must not stop work that went well.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    except BaseException as error:
        if was_interrupted(error):
            print("stopped by Ctrl-C", file=sys.stderr)
            sys.exit(INTERRUPTED)
        if isinstance(error, InputError | OSError):
            sys.exit(f"error: {error}{disk_advice * isinstance(error, OSError)}")
        if isinstance(error, UnicodeEncodeError) and (name := _NOT_UTF8.search(error.object)):
            shown = name[0].encode(errors="surrogateescape").decode(errors="backslashreplace")
            sys.exit(f"error: the name {shown} is not UTF-8; rename that file or folder")
        raise


def was_interrupted(error: BaseException | None) -> bool:
    """typer, numba and half-done imports each turn Ctrl-C into an error of their own."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None
