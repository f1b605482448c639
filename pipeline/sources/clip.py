"""The one record that every form of footage is read into."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics, Pose, make_pose
from viewshift.core.io import images
from viewshift.pipeline.sources.pictures import Picture, read_pictures

TRUTH_KINDS = ("labels", "depth", "instances")
MAX_DISTANCE = 1e12


@dataclass(frozen=True)
class Camera:
    row: int
    """Its row in the original camera file, which public pair lists count."""
    time: int
    """Microseconds."""
    intrinsics: Intrinsics
    camera_from_world: Pose


@dataclass(frozen=True)
class Frame(Camera):
    picture: Picture
    truth: dict[str, Path] = field(default_factory=dict)
    """Those of `TRUTH_KINDS` that the source has for this frame."""
    distortion: tuple[float, ...] = ()
    """In OpenCV's order, k1 k2 p1 p2 k3 ...; everything read from the frame comes undistorted."""

    def read_truth(self, kind: str, size: int) -> np.ndarray:
        if kind not in self.truth:
            raise InputError(f"{self.picture.path} has no {kind}/{self.picture.path.stem}.png")
        read = {"labels": images.read_labels, "depth": images.read_depth}.get(kind, images.read_ids)
        truth = self.undistort(read(self.truth[kind]), cv2.INTER_NEAREST)
        return images.stretch_nearest(truth, size, size)

    def undistort(self, image: np.ndarray, interpolation: int) -> np.ndarray:
        if not any(self.distortion):
            return image
        x, y = _undistortion(tuple(self.intrinsics), self.distortion, *image.shape[:2])
        return cv2.remap(image, x, y, interpolation, borderMode=cv2.BORDER_REPLICATE)


@lru_cache(maxsize=2)
def _undistortion(
    intrinsics: tuple[float, ...], distortion: tuple[float, ...], height: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    fx, fy, cx, cy = np.multiply(intrinsics, [width, height, width, height])
    matrix = np.array([[fx, 0, cx - 0.5], [0, fy, cy - 0.5], [0, 0, 1]])
    return cv2.initUndistortRectifyMap(
        matrix, np.array(distortion), np.eye(3), matrix, (width, height), cv2.CV_32FC1
    )


@dataclass(frozen=True)
class Clip:
    name: str
    video: str
    """Clips of one video share a split."""
    frames: tuple[Frame, ...]
    """The frames that exist, in time order."""
    missing: tuple[str, ...] = ()
    """Frames that have a camera and no picture."""
    posed: bool = True
    """Without cameras, every frame holds the same placeholder."""

    def images(self, indices: Iterable[int] | None = None) -> Iterator[np.ndarray]:
        """RGB pictures of all frames, or of those at these rising indices."""
        frames = self.frames if indices is None else [self.frames[index] for index in indices]
        pictures = read_pictures([frame.picture for frame in frames], upright=not self.posed)
        for frame, image in zip(frames, pictures, strict=True):
            yield frame.undistort(image, cv2.INTER_LINEAR)

    def image_batches(self, size: int) -> Iterator[list[np.ndarray]]:
        every = self.images()
        while batch := list(islice(every, size)):
            yield batch


class Listings:
    """Finds images by stem, and lists each folder only once."""

    def __init__(self) -> None:
        self._listed = cache(images.files_by_stem)

    def image(self, named: Path) -> Path | None:
        """Blender's exports leave out the suffix, and Windows does not mind its case."""
        listed = self._listed(named.parent)
        return named if named.is_file() else listed.get(named.name) or listed.get(named.stem)

    def truth(self, image: Path) -> dict[str, Path]:
        """What lies beside the image's folder."""
        found = {k: self._listed(image.parent.parent / k).get(image.stem) for k in TRUTH_KINDS}
        return {kind: path for kind, path in found.items() if path}


def checked_pose(matrix: np.ndarray, where: str) -> Pose:
    """A pose from a 3x4 or 4x4 matrix, its rotation freed of rounding error."""
    if matrix.shape not in ((3, 4), (4, 4)) or not np.isfinite(matrix).all():
        raise InputError(f"{where}: a pose must be a 3x4 or 4x4 matrix of finite numbers")
    if len(matrix) == 4 and np.abs(matrix[3] - [0, 0, 0, 1]).max() > 1e-4:
        raise InputError(f"{where}: the pose's last row is not 0 0 0 1; is it transposed?")
    if np.abs(matrix).max() > MAX_DISTANCE:
        raise InputError(f"{where}: the pose holds a number above {MAX_DISTANCE:g}")
    left, stretch, right = np.linalg.svd(matrix[:3, :3])
    if np.abs(stretch - 1).max() > 0.02 or np.linalg.det(left @ right) < 0:
        raise InputError(f"{where}: the pose's left 3x3 block is not a rotation")
    return make_pose(left @ right, matrix[:3, 3])


def listed_pose(values: object, where: str) -> Pose:
    """From JSON: a list of rows, or all the rows in one list."""
    try:
        matrix = np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{where}: a pose must be a 3x4 or 4x4 matrix of numbers") from error
    return checked_pose(matrix.reshape(-1, 4) if matrix.shape in ((12,), (16,)) else matrix, where)


def checked_intrinsics(values: np.ndarray, where: str) -> Intrinsics:
    if values.shape != (4,):
        raise InputError(f"{where}: intrinsics are four numbers, fx fy cx cy")
    focal, centre = values[:2], values[2:]
    if not (((focal > 0.02) & (focal < 50)).all() and (np.abs(centre - 0.5) < 2).all()):
        raise InputError(
            f"{where}: {' '.join(f'{v:g}' for v in values)} cannot be fx fy cx cy as shares of "
            "the image's size (if they are pixels, divide by the width and the height)"
        )
    return values
