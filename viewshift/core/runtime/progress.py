"""Progress for long steps: a bar on a terminal, and an occasional line in a log."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    yield from tqdm(items, desc=what, total=total, mininterval=_seconds_between_updates())


def progress_bar(what: str, total: int | None, done: int = 0, shown: bool = True) -> tqdm:
    """For a loop that also shows its figures."""
    pause = _seconds_between_updates()
    return tqdm(desc=what, total=total, initial=done, disable=not shown, mininterval=pause)


def _seconds_between_updates() -> float:
    return 0.2 if sys.stderr.isatty() else 10
