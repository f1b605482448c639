"""Arrays that are computed once, so that a killed job goes on where it stopped."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np


def kept_array(path: Path, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """Mapped from disk, as there may be more of them than memory holds."""
    # One that is absent, or was cut short, is made.
    with suppress(FileNotFoundError, ValueError, EOFError):
        return np.load(path, mmap_mode="r")
    path.parent.mkdir(parents=True, exist_ok=True)
    with (unfinished := path.with_suffix(".part")).open("wb") as file:
        np.save(file, compute())
    unfinished.replace(path)
    return np.load(path, mmap_mode="r")
