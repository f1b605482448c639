"""Work on every core within one process. numba, OpenCV, FFmpeg and NumPy all let go of the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 8
"""Each holds a view or two, which at 4096 pixels a side is a gigabyte."""


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, working only a few items ahead of whoever takes the results."""
    count = min(os.cpu_count() or 1, MAX_THREADS)
    with ThreadPoolExecutor(count) as pool:
        submitted = (pool.submit(work, item) for item in items)
        waiting = deque(islice(submitted, count))
        while waiting:
            result = waiting.popleft().result()
            waiting.extend(islice(submitted, 1))
            yield result
