"""Of all the COLMAP models in a source, the one to read for each scan, and its images."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from viewshift.pipeline.sources import colmap
from viewshift.pipeline.sources.listings import or_resized
from viewshift.pipeline.sources.location import Location
from viewshift.pipeline.sources.places import original_scan

LEVELS_ABOVE = 4


def choose_models(source: Path, paths: list[str], taken: Collection[str]) -> Iterator[Location]:
    """`taken` holds the folders of images that other cameras describe."""
    scans = defaultdict[str, list[Location]](list)
    for path in paths:
        if (images := _images_of(source, path)) is None:
            yield Location(path, "colmap", path)
        else:
            scans[_scan_of(source, images)].append(Location(path, "colmap", path, images))
    for scan, models in scans.items():
        if any(model.frames in taken for model in models):
            yield from (model.stray("a transforms.json has the same images") for model in models)
            continue
        if len(models) > 1:
            models.sort(key=lambda model: _rank(source, scan, model))
        best, *others = models
        name = Path(os.path.normpath(source / scan)).name
        yield Location(name, "colmap", best.cameras, best.frames, place=scan)
        yield from (model.stray(f"{best.cameras} is read in its place") for model in others)


def _images_of(source: Path, model: str) -> str | None:
    """The nearest above it. In a Gaussian-splatting folder, `distorted/` goes with `input/`."""
    for name in ["input"] * _is_distorted(model) + ["images"]:
        for up in range(1, LEVELS_ABOVE + 1):
            above = posixpath.normpath(model + "/.." * up)
            if (folder := or_resized(Path(os.path.normpath(source / above / name)))).is_dir():
                return posixpath.normpath(f"{above}/{folder.name}")
    return None


def _is_distorted(model: str) -> bool:
    return "distorted" in PurePosixPath(model).parts


def _scan_of(source: Path, images: str) -> str:
    """A dense workspace, which has a `stereo/`, belongs to the project that it lies in."""
    project = posixpath.dirname(images)
    if (source / project / "stereo").is_dir():
        for outer in PurePosixPath(project).parents[:2]:
            if or_resized(source / outer / "images").is_dir():
                return "/".join(outer.parts)
    return original_scan(project)


def _rank(source: Path, scan: str, model: Location) -> tuple[bool, bool, int, bool, str]:
    """The scan's own images first, and then the largest model of them."""
    path, derived = model.name, posixpath.dirname(model.frames or "") != scan
    count = colmap.count_images(source / path)
    return _is_distorted(path), derived, -count, path.count("/") > 2, path
