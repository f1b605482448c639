"""For processes that are ours alone: commands and stages."""

import atexit
import gc

ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def collect_garbage_seldom() -> None:
    """Imports make a million objects that last. Searching them again and again, and once more at
    the end, takes a fifth of a short command's time."""
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
