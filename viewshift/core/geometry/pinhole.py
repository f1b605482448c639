"""Pinhole cameras.

Axes are OpenCV's: x right, y down, z forward. Intrinsics are `fx fy cx cy` over the image's size,
so image points (u, v) run from (0, 0), the top-left corner of the top-left pixel, to (1, 1).
A pose is a 4x4 matrix named `b_from_a`: it maps points in frame a to points in frame b.
"""

import numpy as np
from jaxtyping import Float

Intrinsics = Float[np.ndarray, "4"]
Pose = Float[np.ndarray, "4 4"]
Points = Float[np.ndarray, "*points 3"]
OPENGL_FROM_OPENCV = np.diag([1.0, -1.0, -1.0, 1.0])


def pixel_centres(height: int, width: int) -> Float[np.ndarray, "h w 2"]:
    uv = np.empty((height, width, 2))
    uv[..., 0], uv[..., 1] = (np.arange(width) + 0.5) / width, (np.c_[:height] + 0.5) / height
    return uv


def rays(uv: Float[np.ndarray, "*points 2"], intrinsics: Intrinsics) -> Points:
    """The points at depth 1 behind image points."""
    # Axis by axis, here and below: numpy is slow over a last axis of 2 or 3.
    points = np.ones((*uv.shape[:-1], 3), np.result_type(uv, intrinsics))
    for axis in (0, 1):
        points[..., axis] = (uv[..., axis] - intrinsics[2 + axis]) / intrinsics[axis]
    return points


def unproject(depth: Float[np.ndarray, "h w"], intrinsics: Intrinsics) -> Points:
    height, width = depth.shape
    return rays(pixel_centres(height, width), intrinsics) * depth[..., None]


def transform(points: Points, b_from_a: Pose) -> Points:
    # One flat product is several times as fast as numpy's loop over leading axes.
    turned = points.reshape(-1, 3) @ np.ascontiguousarray(b_from_a[:3, :3].T)
    return (turned + b_from_a[:3, 3]).reshape(points.shape)


def project(points: Points, intrinsics: Intrinsics) -> Points:
    """Camera points as (u, v, z). Where z <= 0, u and v lie far outside the image."""
    uvz, z = points.astype(np.result_type(points, intrinsics)), points[..., 2]
    ahead, safe = z > 0, np.maximum(z, 1e-12)
    for axis in (0, 1):
        at = points[..., axis] / safe * intrinsics[axis] + intrinsics[2 + axis]
        uvz[..., axis] = np.where(ahead, at, -1e6)
    return uvz


def lens_matrix(intrinsics: Intrinsics) -> Float[np.ndarray, "3 4"]:
    """From camera points to (u z, v z, z)."""
    fx, fy, cx, cy = intrinsics
    return np.array([[fx, 0, cx, 0], [0, fy, cy, 0], [0, 0, 1, 0]])


def reproject(
    depth: Float[np.ndarray, "h w"],
    source: Intrinsics,
    target: Intrinsics,
    target_from_source: Pose,
) -> Float[np.ndarray, "h w 3"]:
    """Where each source pixel lands in the target view, as (u, v, z)."""
    return project(transform(unproject(depth, source), target_from_source), target)


def in_frame(uvz: Points) -> np.ndarray:
    u, v, z = uvz[..., 0], uvz[..., 1], uvz[..., 2]
    return (u >= 0) & (u < 1) & (v >= 0) & (v < 1) & (z > 0)


def nearest_pixels(shape: tuple[int, ...], uv: np.ndarray) -> np.ndarray:
    """The flat indices under image points; points outside take the nearest border pixel."""
    height, width = shape[:2]
    rows = (uv[..., 1] * height).clip(0, height - 1).astype(np.intp)
    return rows * width + (uv[..., 0] * width).clip(0, width - 1).astype(np.intp)


def sample_nearest(image: np.ndarray, uv: np.ndarray) -> np.ndarray:
    return image.reshape(-1, *image.shape[2:]).take(nearest_pixels(image.shape, uv), axis=0)


def centred_lens(height: float, width: float, fx: float) -> Intrinsics:
    """With square pixels."""
    return np.array([fx, fx * width / height, 0.5, 0.5])


def field_of_view(focal: float | np.ndarray) -> np.ndarray:
    """In radians, across the side that the focal length is measured in."""
    return 2 * np.arctan(0.5 / focal)


def mirrored_lens(intrinsics: Intrinsics) -> Intrinsics:
    return intrinsics * [1, 1, -1, 1] + [0, 0, 1, 0]


def make_pose(rotation: Float[np.ndarray, "3 3"], translation: Float[np.ndarray, "3"]) -> Pose:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, translation
    return pose


def invert(b_from_a: Pose) -> Pose:
    return np.linalg.inv(b_from_a)


def camera_at(position: np.ndarray, heading: float, pitch: float = 0, roll: float = 0) -> Pose:
    """`camera_from_world`, in a world with z up, where a heading of 0 looks along x.

    Angles are radians. A positive heading turns left, and a positive pitch looks down.
    """
    (ch, cp, cr), (sh, sp, sr) = np.cos([heading, pitch, roll]), np.sin([heading, pitch, roll])
    ahead, right = np.array([ch * cp, sh * cp, -sp]), np.array([sh, -ch, 0])
    down = np.array([-ch * sp, -sh * sp, -cp])
    rotation = np.array([cr * right + sr * down, cr * down - sr * right, ahead])
    return make_pose(rotation, -rotation @ position)


def relative_pose(source_from_world: Pose, target_from_world: Pose, unit: float = 1.0) -> Pose:
    """`target_from_source`, with its translation divided by `unit`."""
    pose = target_from_world @ invert(source_from_world)
    pose[:3, 3] /= unit
    return pose


def turn_degrees(pose: Pose) -> float:
    skew = pose[:3, :3] - pose[:3, :3].T
    return float(np.degrees(np.arctan2(np.linalg.norm(skew) / 2**0.5, pose[:3, :3].trace() - 1)))
