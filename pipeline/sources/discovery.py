"""Recognise the clips in a folder of footage by their files.

A source may hold 80,000 clips, so paths are plain strings here and frame folders stay unlisted.
"""

import os
import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.core.io.images import FRAME_SUFFIXES
from viewshift.pipeline.sources import bare, chunks, colmap, nerfstudio, realestate
from viewshift.pipeline.sources.clip import TRUTH_KINDS, Clip
from viewshift.pipeline.sources.videos import VIDEO_SUFFIXES

_NOT_FOOTAGE = (*TRUTH_KINDS, "__MACOSX")
_NOT_CAMERAS = ("readme", "license", "licence", "notes", "cameras", "points3d", "rigs", "frames")
_ID_IN_BRACKETS = re.compile(r".*\[([\w-]+)\]")
"""How yt-dlp names a file by default."""


@dataclass(frozen=True, slots=True)
class Location:
    """Where a clip lies, relative to the source folder."""

    name: str
    form: str
    """`realestate`, `chunk`, `nerfstudio`, `colmap`, `bare`, or `stray`: not to be annotated."""
    cameras: str | None
    frames: str | None = None

    def read(self, source: Path, frame_rate: float) -> Clip:
        cameras = source / (self.cameras or "")
        frames = None if self.frames is None else source / self.frames
        match self.form:
            case "realestate":
                return realestate.read_clip(self.name, cameras, frames)
            case "chunk":
                return chunks.read_clip(self.name, cameras)
            case "nerfstudio":
                return nerfstudio.read_clip(self.name, cameras, frame_rate)
            case "colmap":
                return colmap.read_clip(self.name, cameras, frames, frame_rate)
            case "bare" if frames:
                return bare.read_clip(self.name, frames, frame_rate)
        if self.cameras:
            raise InputError(f"another COLMAP model of {self.frames}/ is read in its place")
        raise InputError("no camera file goes with it")


@dataclass
class _Survey:
    files: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Paths by what they are: a form's camera file, or `bare` footage."""
    named: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Folders and videos by the name that a camera file would know them by."""


def discover(source: Path) -> list[Location]:
    """A chunk has one location for all its clips."""
    if source.is_file() and source.suffix.lower() in VIDEO_SUFFIXES:
        return [Location(source.stem, "bare", None, "")]
    if not source.is_dir():
        raise InputError(f"data.source: {source} is not a folder or a video")
    survey = _survey(source)
    found = [_with_footage(source, path, survey) for path in survey.files["realestate"]]
    # Videos that outnumber RealEstate10K's camera files are not someone's own footage.
    loose = "stray" if any(location.frames is not None for location in found) else "bare"
    found += [Location(_stem(path), "chunk", path) for path in survey.files["chunk"]]
    found += [
        Location(posixpath.basename(posixpath.dirname(path)) or source.name, "nerfstudio", path)
        for path in survey.files["nerfstudio"]
    ]
    models = _colmap_models(source, survey.files["colmap"])
    projects = [posixpath.dirname(model.frames or "") for model in models]
    claimed = {location.frames for location in found}
    found += models + [
        Location(_stem(path) or source.name, loose, None, path)
        for path in survey.files["bare"]
        if path not in claimed and not any(Path(path).is_relative_to(p) for p in projects)
    ]
    if not found:
        raise InputError(
            f"data.source: {source} holds neither cameras (RealEstate10K's .txt, pixelSplat's "
            f"{chunks.SUFFIX}, COLMAP's or a {nerfstudio.FILE_NAME}), nor videos, nor images"
        )
    uses = Counter(location.name for location in found)
    unique = (
        at if uses[at.name] == 1 else replace(at, name=at.cameras or at.frames or at.name)
        for at in found
    )
    return sorted(unique, key=lambda location: location.name)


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
    for form, names in (("nerfstudio", [nerfstudio.FILE_NAME]), ("colmap", colmap.FILE_NAMES)):
        for name in names:
            if name in is_folder and (form != "colmap" or f"cameras{name[-4:]}" in is_folder):
                survey.files[form].append(posixpath.join(here, name))
                return []
    children, has_images = [], False
    for name in sorted(is_folder):
        path, (stem, suffix) = posixpath.join(here, name), posixpath.splitext(name)
        suffix = suffix.lower()
        if is_folder[name]:
            children += [] if name in _NOT_FOOTAGE else [path]
        elif suffix == ".txt" and stem.lower() not in _NOT_CAMERAS:
            survey.files["realestate"].append(path)
            clips.add(stem)
        elif suffix == chunks.SUFFIX:
            survey.files["chunk"].append(path)
        elif suffix in VIDEO_SUFFIXES:
            survey.files["bare"].append(path)
            survey.named[known[1] if (known := _ID_IN_BRACKETS.fullmatch(stem)) else stem] += [path]
        has_images = has_images or suffix in FRAME_SUFFIXES
    survey.files["bare"] += [here] * has_images
    return children


def _with_footage(source: Path, camera_file: str, survey: _Survey) -> Location:
    """Of what has the clip's name, or else its video's, that whose path has most in common."""
    name, parts = _stem(camera_file), {*camera_file.split("/")}
    candidates = survey.named.get(name)
    if not candidates and (url := realestate.read_url(source / camera_file)):
        candidates = survey.named.get(realestate.video_name(url))
    nearest = max(
        sorted(candidates or []), key=lambda path: len(parts & {*path.split("/")}), default=None
    )
    return Location(name, "realestate", camera_file, nearest)


def _colmap_models(source: Path, paths: list[str]) -> list[Location]:
    """Each goes with the nearest `images/` above it; the first by name is the one that is read."""
    models, taken = [], set()
    for path in sorted(paths, key=lambda path: (path.count("/") > 2, path)):
        above = (posixpath.normpath(f"{path}{'/..' * up}/images") for up in range(1, 5))
        images = next((folder for folder in above if (source / folder).is_dir()), None)
        if images and images not in taken:
            name = Path(os.path.normpath(source / images)).parent.name
            models.append(Location(name, "colmap", path, images))
        else:
            models.append(Location(path, "stray" if images else "colmap", path, images))
        taken.add(images)
    return models
