"""How commands and stages end early: in one line, unless the fault is ours."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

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
        if _says_interrupted(error):
            sys.exit(INTERRUPTED)
        if isinstance(error, InputError | OSError):
            sys.exit(f"error: {error}{disk_advice * isinstance(error, OSError)}")
        if isinstance(error, UnicodeEncodeError) and (name := _NOT_UTF8.search(error.object)):
            shown = name[0].encode(errors="surrogateescape").decode(errors="backslashreplace")
            sys.exit(f"error: the name {shown} is not UTF-8; rename that file or folder")
        raise


def end_imports_in_one_line(kind: type[BaseException], error: BaseException, trace: Any) -> None:
    """A `sys.excepthook`, for the seconds that a stage imports before its `main` starts."""
    if not _says_interrupted(error):
        sys.__excepthook__(kind, error, trace)


def _says_interrupted(error: BaseException | None) -> bool:
    """typer, numba and half-done imports each turn Ctrl-C into an error of their own."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    if error:
        print("stopped by Ctrl-C", file=sys.stderr)
    return error is not None
