"""Recognise the clips in a folder of footage by their files.

A source may hold 80,000 clips, so paths are plain strings here and frame folders stay unlisted.
"""

import os
import posixpath
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest
from viewshift.core.io.images import FRAME_SUFFIXES
from viewshift.core.io.text import printable
from viewshift.pipeline.sources import chunks, colmap, nerfstudio, realestate
from viewshift.pipeline.sources.addresses import video_name
from viewshift.pipeline.sources.colmap_projects import choose_models
from viewshift.pipeline.sources.listings import TRUTH_KINDS
from viewshift.pipeline.sources.location import Location
from viewshift.pipeline.sources.places import known_as, place_name
from viewshift.pipeline.sources.splits import folder_split
from viewshift.pipeline.sources.videos import VIDEO_SUFFIXES

_NOT_FOOTAGE = (*TRUTH_KINDS, "__MACOSX")
_NOT_CAMERAS = ("cameras", "points3d", "rigs", "frames")


@dataclass
class _Survey:
    files: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Paths by what they are: a form's camera file, `bare` footage, or other `text`."""
    named: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Folders and videos by the name that a camera file would know them by."""


def discover(source: Path) -> list[Location]:
    """A chunk has one location for all its clips."""
    if source.is_file() and source.suffix.lower() in VIDEO_SUFFIXES:
        name = printable(source.stem)
        return [Location(name, "bare", None, "", known_as(name))]
    if not source.is_dir():
        raise InputError(f"data.source: {source} is not a folder or a video")
    survey = _survey(source)
    found = [_with_footage(source, path, survey) for path in survey.files["realestate"]]
    has_realestate = any(location.frames is not None for location in found)
    found += [Location(_stem(path), "chunk", path) for path in survey.files["chunk"]]
    scans = [_transforms(source, path) for path in survey.files["nerfstudio"]]
    scans += choose_models(source, survey.files["colmap"], {scan.frames or "" for scan in scans})
    found += scans + _loose(source, survey, found + scans, has_realestate)
    if not found:
        raise InputError(
            f"data.source: {source} holds neither cameras (RealEstate10K's .txt, pixelSplat's "
            f"{chunks.SUFFIX}, COLMAP's or a transforms.json), nor videos, nor images"
        )
    uses = Counter(location.name for location in found)
    named = (_named(at, printable(source.name), uses[at.name] == 1) for at in found)
    return sorted(named, key=lambda location: location.name)


def _named(at: Location, source_name: str, unique: bool) -> Location:
    """Until here, `place` is a path. Clips that share a name go by their paths."""
    path, place = at.cameras or at.frames or "", place_name(at.place, source_name)
    if any(printable(one) != one for one in (path, at.frames or "")):
        return Location(printable(path), "stray", None).stray("its path is not UTF-8; rename it")
    # Whoever keeps test/0001 apart from train/0001 does not mean one place.
    if (split := folder_split(path)) in ("val", "test"):
        place = f"{split}/{place}"
    return replace(at, name=printable(at.name if unique else path or at.name), place=place)


def _stem(path: str) -> str:
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    return stem if suffix.lower() in (".txt", chunks.SUFFIX, *VIDEO_SUFFIXES) else stem + suffix


def _survey(source: Path) -> _Survey:
    """Level by level, so that a camera file is known before its folder of frames is reached."""
    survey, level, visited, clips = _Survey(), [""], set(), set[str]()
    while level:
        deeper = []
        for here in level:
            folder = f"{source}/{here}"
            # Footage is often linked in from other disks, so links are followed, each once.
            if (real := os.path.realpath(folder)) not in visited:
                visited.add(real)
                deeper += _look_in(folder, here, survey, clips)
        for path in deeper:
            survey.named[posixpath.basename(path)].append(path)
        level = [path for path in deeper if posixpath.basename(path) not in clips]
    return survey


def _look_in(folder: str, here: str, survey: _Survey, clips: set[str]) -> list[str]:
    """Note the folder's files, and return its subfolders."""
    with os.scandir(folder) as scan:
        is_folder = {entry.name: entry.is_dir() for entry in scan if entry.name[0] != "."}
    for form, names in (("nerfstudio", nerfstudio.FILE_NAMES), ("colmap", colmap.FILE_NAMES)):
        for name in names:
            if name in is_folder and (form != "colmap" or f"cameras{name[-4:]}" in is_folder):
                survey.files[form].append(posixpath.join(here, name))
                # COLMAP's further models, 0/ and 1/, may lie below one.
                more = (one for one in is_folder if one.isdecimal() and is_folder[one])
                return [posixpath.join(here, one) for one in more if form == "colmap"]
    children, has_images = [], False
    for name in sorted(is_folder):
        path, (stem, suffix) = posixpath.join(here, name), posixpath.splitext(name)
        suffix = suffix.lower()
        if is_folder[name]:
            children += [] if name in _NOT_FOOTAGE else [path]
        elif suffix == ".txt" and stem.lower() not in _NOT_CAMERAS:
            has_rows = realestate.has_rows(Path(folder, name))
            survey.files["realestate" if has_rows else "text"].append(path)
            clips.update([stem] * has_rows)
        elif suffix == chunks.SUFFIX:
            survey.files["chunk"].append(path)
        elif suffix in VIDEO_SUFFIXES:
            survey.files["bare"].append(path)
            survey.named[known_as(stem)].append(path)
        has_images = has_images or suffix in FRAME_SUFFIXES
    survey.files["bare"] += [here] * has_images
    return children


def _with_footage(source: Path, camera_file: str, survey: _Survey) -> Location:
    """Of what has the clip's name, or else its video's, that whose path has most in common."""
    name, parts = _stem(camera_file), {*camera_file.split("/")}
    candidates = survey.named.get(name)
    if not candidates and (url := realestate.read_url(source / camera_file)):
        # 0.1.0 named a download by its address as it was spelled.
        candidates = survey.named.get(video_name(url)) or survey.named.get(digest(url))
    nearest = max(
        sorted(candidates or []), key=lambda path: len(parts & {*path.split("/")}), default=None
    )
    return Location(name, "realestate", camera_file, nearest, place=name)


def _transforms(source: Path, path: str) -> Location:
    """Its place is its folder, or that of its images if they lie elsewhere."""
    folder, named = posixpath.dirname(path), nerfstudio.named_folders(source / path)
    images = posixpath.relpath(named[0], source) if named else folder
    inside = PurePosixPath(images).is_relative_to(folder) or ".." in images.split("/")
    name = posixpath.basename(folder) or source.name
    return Location(name, "nerfstudio", path, images, place=folder if inside else images)


def _loose(
    source: Path, survey: _Survey, posed: list[Location], has_realestate: bool
) -> list[Location]:
    """The videos and the folders of images that no cameras describe."""
    claimed = {at.frames for at in posed}
    scans = (at.frames for at in posed if at.form == "colmap" and at.frames is not None)
    projects = {PurePosixPath(images).parent for images in scans}
    texts, found = {_stem(path): path for path in survey.files["text"]}, []
    for path in survey.files["bare"]:
        inside = PurePosixPath(path)
        if path in claimed or not projects.isdisjoint([inside, *inside.parents]):
            continue
        place = posixpath.join(posixpath.dirname(path), name := _stem(path))
        at = Location(name or source.name, "bare", None, path, place)
        # Among RealEstate10K's clips, it is one whose camera file is damaged or gone.
        if has_realestate and name in texts:
            at = replace(at, form="realestate", cameras=texts[name])
        elif has_realestate:
            at = at.stray("no camera file goes with it")
        found.append(at)
    return found
