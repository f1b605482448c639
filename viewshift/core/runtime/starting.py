"""For processes that are ours alone: commands and stages."""

import atexit
import gc

ROUNDS_BETWEEN_FULL_COLLECTIONS = 1000


def collect_garbage_seldom() -> None:
    """Imports make a million objects that last. Searching them all again and again, and once more
    at the end, takes a fifth of a short command's time.

    Young objects are searched as often as ever; only old cycles wait longer to be freed.
    """
    gc.set_threshold(*gc.get_threshold()[:2], ROUNDS_BETWEEN_FULL_COLLECTIONS)
    atexit.register(gc.freeze)
