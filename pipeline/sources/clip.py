"""The one record that every form of footage is read into."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics, Pose, invert, make_pose
from viewshift.core.io import images
from viewshift.pipeline.sources.lenses import turned_lens, undistortion
from viewshift.pipeline.sources.pictures import Picture, read_pictures

MAX_DISTANCE, MAX_DISTORTION, MAX_TIME = 1e12, 1e6, 10**18
MIN_STEP_MICROSECONDS = 1000


@dataclass(frozen=True)
class Camera:
    row: int
    """Its row in the original camera file, which public pair lists count."""
    time: int
    """Microseconds."""
    intrinsics: Intrinsics
    camera_from_world: Pose
    world: int | None = field(default=0, kw_only=True)
    """Solved clips have several, each with its own origin and unit. None marks a placeholder."""


def camera_centres(cameras: Sequence[Camera]) -> np.ndarray:
    return np.array([invert(camera.camera_from_world)[:3, 3] for camera in cameras])


@dataclass(frozen=True)
class Frame(Camera):
    picture: Picture
    truth: dict[str, Path] = field(default_factory=dict)
    """The labels, depth and instances that the source has for this frame."""
    distortion: tuple[float, ...] = ()
    """Everything read from the frame comes undistorted."""
    lens_model: str = "OPENCV"
    """What the distortion's terms mean: see `lenses.undistortion`."""
    aspect: float | None = None
    """The camera's width over its height, if its file states them."""
    turns: int = 0
    """Anticlockwise quarter turns from the stored pixels to those that the camera describes."""

    @property
    def _camera_aspect(self) -> float:
        return self.aspect or self.intrinsics[1] / self.intrinsics[0]

    def is_sideways(self, aspect: float) -> bool:
        """Whether a picture of that shape is wide where the camera is tall, or the reverse."""
        shapes = np.log([aspect, self._camera_aspect])
        return bool(shapes.prod() < 0 and np.abs(shapes).min() > images.ASPECT_SLACK)

    def require_shape(self, width: int, height: int) -> None:
        """With no size stated, the lens is in shares of the picture, and survives any stretch."""
        differs = abs(np.log(width / height / self._camera_aspect)) > images.ASPECT_SLACK
        if differs and (self.aspect or self.is_sideways(width / height)):
            raise InputError(
                f"frame {self.picture.name} is {width}x{height}, but its camera is "
                f"{self._camera_aspect:.2f} times as wide as high: it was cropped or turned "
                "after the cameras were found"
            )

    def read_truth(self, kind: str, size: int) -> np.ndarray:
        if kind not in self.truth:
            raise InputError(f"{self.picture.path} has no {kind}/{self.picture.path.stem}.png")
        read = {"labels": images.read_labels, "depth": images.read_depth}.get(kind, images.read_ids)
        truth = read(self.truth[kind])
        if self.turns % 2 and self.is_sideways(truth.shape[0] / truth.shape[1]):
            # It has the upright photo's shape, so it was drawn on that.
            truth = np.rot90(truth, -self.turns)
        return images.stretch_nearest(self.corrected(truth, cv2.INTER_NEAREST), size, size)

    def corrected(self, stored: np.ndarray, interpolation: int) -> np.ndarray:
        if any(self.distortion):
            lens = tuple(turned_lens(self.intrinsics, -self.turns))
            x, y = undistortion(lens, self.lens_model, self.distortion, *stored.shape[:2])
            stored = cv2.remap(stored, x, y, interpolation, borderMode=cv2.BORDER_REPLICATE)
        return np.ascontiguousarray(np.rot90(stored, self.turns))


@dataclass(frozen=True)
class Clip:
    name: str
    video: str
    """Clips of one video share a split. A reader that finds no address leaves it empty."""
    frames: tuple[Frame, ...]
    """The frames that exist, in time order."""
    missing: tuple[str, ...] = ()
    """Frames that have a camera and no picture."""
    posed: bool = True
    """Whether it came with cameras. If not, frames hold solved ones or a placeholder."""

    def images(self, indices: Iterable[int] | None = None) -> Iterator[np.ndarray]:
        """RGB pictures of all frames, or of those at these rising indices."""
        frames = self.frames if indices is None else [self.frames[index] for index in indices]
        pictures = read_pictures([frame.picture for frame in frames])
        for frame, image in zip(frames, pictures, strict=True):
            if frame.picture.packet:
                # Photos were checked by their headers; a video's turn shows only in its frames.
                frame.require_shape(image.shape[1], image.shape[0])
            yield frame.corrected(image, cv2.INTER_LINEAR)


def are_frame_numbers(times: Sequence[int]) -> bool:
    """They lie closer than any camera films, as in DL3DV's chunks."""
    return len(times) > 1 and bool(np.median(np.diff(times)) < MIN_STEP_MICROSECONDS)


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


def checked_distortion(terms: tuple[float, ...], where: str) -> tuple[float, ...]:
    if not all(abs(term) < MAX_DISTORTION for term in terms):
        raise InputError(f"{where}: no lens has a distortion term above {MAX_DISTORTION:g}")
    return terms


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
