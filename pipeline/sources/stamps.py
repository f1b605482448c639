"""Sizes and times that show whether a clip's files have changed, without reading them."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path
from stat import S_ISDIR

from viewshift.core.io.digest import digest
from viewshift.pipeline.sources import nerfstudio
from viewshift.pipeline.sources.listings import TRUTH_KINDS
from viewshift.pipeline.sources.location import Location


def stamp(source: Path, location: Location) -> str:
    """Of every file that reading the clip may open."""
    if location.form == "stray":
        return digest(location)
    cameras = [f"{source}/{location.cameras}"] * (location.cameras is not None)
    frames = [f"{source}/{location.frames}".rstrip("/")] * (location.frames is not None)
    if location.form == "nerfstudio":
        frames = [*map(str, nerfstudio.named_folders(Path(cameras[0])))]
    if location.form in ("nerfstudio", "colmap"):
        cameras = [posixpath.dirname(cameras[0])]
    beside = "../{kind}/{name}" if location.form == "realestate" else "{kind}"
    truths = [
        posixpath.join(parent, beside.format(kind=kind, name=name))
        for parent, name in map(posixpath.split, frames)
        for kind in TRUTH_KINDS
    ]
    # COLMAP's images, with their truth, may lie in subfolders.
    levels = 4 if location.form == "colmap" else 1
    stamps = {one for path in cameras for one in _stamps(path, 1)}
    stamps |= {one for path in {*frames, *truths} for one in _stamps(path, levels)}
    return digest(location, sorted(stamps))


def _stamps(path: str, levels: int) -> Iterator[tuple[str, int, int, int]]:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
        yield path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        for name in os.listdir(path) if levels and S_ISDIR(status.st_mode) else ():  # noqa: PTH208
            yield from _stamps(f"{path}/{name}", levels - 1)
    except (OSError, ValueError):
        return
