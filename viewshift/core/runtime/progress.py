"""Progress for long steps: a bar on a terminal, and an occasional line in a log."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    seconds_between_updates = 0.2 if sys.stderr.isatty() else 10
    yield from tqdm(items, desc=what, total=total, mininterval=seconds_between_updates)
