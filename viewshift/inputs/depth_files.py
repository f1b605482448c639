"""A user's own depth for their map or photo."""

from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.io.images import ASPECT_SLACK, image_size, read_depth, stretch_nearest
from viewshift.scene.checks import MAX_SIDE, checked_depth
from viewshift.scene.source import Source


def with_depth_file(source: Source, path: Path) -> Source:
    """A 16-bit PNG in millimetres or a .npy in metres, of any size that has the input's form."""
    if source.scene:
        raise InputError("a scene has its own depth; lift its map again to change that")
    is_array = path.suffix.lower() == ".npy"
    stored = _mapped(path) if is_array else None
    height, width = image_size(path)[::-1] if stored is None else stored.shape
    if max(height, width) > 2 * MAX_SIDE:
        raise InputError(f"{path.name} is {width}x{height}; the limit is {2 * MAX_SIDE} a side")
    rows, columns = source.layout.shape
    if abs(np.log(width / height * rows / columns)) > ASPECT_SLACK:
        raise InputError(
            f"{path.name} is {width}x{height} and the input {columns}x{rows}: another shape"
        )
    depth = stretch_nearest(read_depth(path) if stored is None else stored, rows, columns)
    if not (depth := checked_depth(depth, (rows, columns))).any():
        raise InputError(f"{path.name} holds no depth: 0 means missing")
    return source.with_depth(depth, in_metres=True)


def _mapped(path: Path) -> np.ndarray:
    try:
        array = np.lib.format.open_memmap(path, mode="r").squeeze()
    except Exception as error:  # on damaged bytes, NumPy raises a dozen kinds
        raise InputError(f"{path} is not a readable array: {error}") from error
    if array.ndim != 2 or not array.size:
        raise InputError(f"{path.name} is {array.shape}; depth is one number for each pixel")
    return array
