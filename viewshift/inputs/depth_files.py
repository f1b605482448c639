"""A user's own depth for their map or photo."""

from pathlib import Path

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.io.images import ASPECT_SLACK, read_depth, stretch_nearest
from viewshift.scene.source import Source


def with_depth_file(source: Source, path: Path) -> Source:
    """A 16-bit PNG in millimetres or a .npy in metres, of any size that has the input's form."""
    if source.scene:
        raise InputError("a scene has its own depth; lift its map again to change that")
    height, width = (depth := read_depth(path)).shape
    rows, columns = source.layout.shape
    if not depth.size or abs(np.log(width / height * rows / columns)) > ASPECT_SLACK:
        raise InputError(
            f"{path.name} is {width}x{height} and the input {columns}x{rows}: another shape"
        )
    if not (depth := stretch_nearest(depth, rows, columns)).any():
        raise InputError(f"{path.name} holds no depth: 0 means missing")
    return source.with_depth(depth, in_metres=True)
