"""Distortion, and what a quarter turn of the picture does to its camera."""

from functools import lru_cache

import cv2
import numpy as np

from viewshift.core.geometry.pinhole import Intrinsics, Pose

_QUARTER_TURN = np.array([[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


def turned_lens(intrinsics: Intrinsics, turns: int) -> Intrinsics:
    """Turns are anticlockwise, as `np.rot90`'s."""
    fx, fy, cx, cy = intrinsics
    for _ in range(turns % 4):
        fx, fy, cx, cy = fy, fx, cy, 1 - cx
    return np.array([fx, fy, cx, cy])


def turned_pose(camera_from_world: Pose, turns: int) -> Pose:
    return np.linalg.matrix_power(_QUARTER_TURN, turns % 4) @ camera_from_world


@lru_cache(maxsize=2)
def undistortion(
    intrinsics: tuple[float, ...], model: str, terms: tuple[float, ...], height: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """The column and the row at which the real lens shows each pixel of a pinhole's picture.

    The terms are k1 k2 p1 p2 k3 k4 k5 k6 for `OPENCV`, and up to k4 for `NERFSTUDIO`, whose k4
    multiplies where OpenCV's divides. COLMAP's `FOV` and `DIVISION` have one.
    """
    fx, fy, cx, cy = np.multiply(intrinsics, [width, height, width, height]) - [0, 0, 0.5, 0.5]
    matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    known = {"OPENCV": terms, "NERFSTUDIO": terms[:5]}.get(model, (0, 0, 0, 0))
    columns, rows = cv2.initUndistortRectifyMap(
        matrix, np.array(known, float), np.eye(3), matrix, (width, height), cv2.CV_32FC1
    )
    across, down = np.arange(width) - cx, np.c_[:height] - cy
    more = _further_stretch(model, terms[-1], np.maximum(np.hypot(across / fx, down / fy), 1e-9))
    return (columns + more * across).astype(np.float32), (rows + more * down).astype(np.float32)


def _further_stretch(model: str, term: float, radius: np.ndarray) -> np.ndarray | float:
    """The share by which a ray moves outwards, beyond what OpenCV's terms do to it."""
    match model:
        case "NERFSTUDIO":
            return term * radius**8
        case "FOV":
            return np.arctan(2 * radius * np.tan(term / 2)) / (term * radius) - 1
        case "DIVISION":
            return 2 / (1 + np.sqrt(np.maximum(1 - 4 * term * radius**2, 0))) - 1
    return 0.0
