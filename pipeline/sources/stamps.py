"""Sizes and times that show whether a clip's files have changed, without reading them."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from viewshift.core.io.digest import digest
from viewshift.pipeline.sources.clip import TRUTH_KINDS
from viewshift.pipeline.sources.discovery import Location


def stamp(source: Path, location: Location, every_frame: bool) -> str:
    """A folder's own time changes when a frame is added, removed or renamed in it.

    Only `every_frame` also notices one that is overwritten in place.
    """
    paths = [path for path in (location.cameras, location.frames) if path is not None]
    if location.form in ("nerfstudio", "colmap"):
        # These name their images freely, so everything under them counts.
        paths, every_frame = [*paths[1:], posixpath.dirname(paths[0])], True
    if location.frames is not None:
        parent, name = posixpath.split(location.frames)
        beside = f"../{{}}/{name}" if location.form == "realestate" else "{}"
        paths += [posixpath.join(parent, beside.format(kind)) for kind in TRUTH_KINDS]
    stamps = [one for path in paths for one in _stamps(f"{source}/{path}", every_frame, 4)]
    return digest(location, sorted(stamps))


def _stamps(path: str, descend: bool, levels: int) -> Iterator[tuple[str, int, int, int]]:
    try:
        status = os.stat(path.rstrip("/"))  # noqa: PTH116 (a Path costs more than the call)
        yield path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        for name in os.listdir(path) if descend and levels else ():  # noqa: PTH208
            yield from _stamps(f"{path}/{name}", descend and "." not in name[-5:], levels - 1)
    except OSError:
        return
