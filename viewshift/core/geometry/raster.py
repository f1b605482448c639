"""A z-buffered triangle rasteriser, shared by the scene generator, the scenes and the models."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from numba import njit

from viewshift.core.geometry.pinhole import Intrinsics, invert, lens_matrix, transform

NEAR = 1e-3
# Pixel centres exactly on a shared edge belong to both triangles, so meshes have no cracks.
EDGE_SLACK = 1e-7
NARROW = 6
"""In a face with fewer columns, testing every pixel is quicker than finding each row's ends."""
CUT_STEPS = 4
ID_BITS = 16
"""With a stencil, only so many bits of a face's id name its object. The rest are carried along."""


@dataclass(frozen=True)
class Canvas:
    """What has been drawn so far. Draw several meshes on one to compose them by depth."""

    ids: Int[np.ndarray, "h w"]
    """The id of the nearest face, or -1."""
    depth: Float[np.ndarray, "h w"]
    """Its z, or infinity."""

    @classmethod
    def empty(cls, height: int, width: int) -> "Canvas":
        shape = (height, width)
        return cls(np.full(shape, -1, np.int32), np.full(shape, np.inf, np.float32))


@dataclass(frozen=True)
class Stencil:
    """What another camera saw. Faces are cut away where they would have hidden something else
    from it, so a coarse mesh keeps the fine outline that it has in `ids`."""

    ids: Int[np.ndarray, "sh sw"]
    depth: Float[np.ndarray, "dh dw"]
    uvz_from_camera: Float[np.ndarray, "ids 3 4"]
    """For each id, from the drawing camera's frame to (u z, v z, z) in the stencil's."""
    reach: Float[np.ndarray, " ids"]
    """How far behind a cut face its solid is looked for, which closes the cut."""


_NO_STENCIL = Stencil(np.zeros((0, 0)), np.zeros((0, 0)), np.zeros((0, 3, 4)), np.zeros(0))


def draw(
    canvas: Canvas,
    intrinsics: Intrinsics,
    vertices: Float[np.ndarray, "v 3"],
    faces: Int[np.ndarray, "f 3"],
    face_ids: Int[np.ndarray, " f"],
    stencil: Stencil | None = None,
    front_only: bool = False,
) -> None:
    """Draw triangles whose vertices are in camera coordinates.

    `front_only` hides faces whose corners run clockwise in the image.
    """
    size, stencil = canvas.ids.shape, stencil or _NO_STENCIL
    fill_triangles(
        canvas.ids,
        canvas.depth,
        transform(vertices, _to_pixels(intrinsics, size)),
        np.ascontiguousarray(faces, np.int32),
        np.ascontiguousarray(face_ids, np.int32),
        front_only,
        np.ascontiguousarray(stencil.ids, np.uint16),
        np.ascontiguousarray(stencil.depth, np.float32),
        from_pixels(stencil.uvz_from_camera, intrinsics, size),
        np.ascontiguousarray(stencil.reach, np.float64),
    )


def _to_pixels(intrinsics: Intrinsics, size: tuple[int, ...]) -> Float[np.ndarray, "4 4"]:
    return np.vstack([lens_matrix(intrinsics * [*size[::-1], *size[::-1]]), [0, 0, 0, 1]])


def from_pixels(matrices: np.ndarray, intrinsics: Intrinsics, size: tuple[int, ...]) -> np.ndarray:
    """Matrices that take camera points, changed to take (x z, y z, z) in pixels."""
    return matrices @ invert(_to_pixels(intrinsics, size))


@njit(nogil=True, cache=True, inline="always", error_model="numpy")
def _pixel_span(
    a: float, b: float, c: float, za: float, zb: float, zc: float, size: int
) -> tuple[int, int]:
    """The pixels along one axis that the part of a face beyond the near plane can cover."""
    low, high = np.inf, -np.inf
    for start, end, z, z_end in ((a, b, za, zb), (b, c, zb, zc), (c, a, zc, za)):
        if z >= NEAR:
            low, high = min(low, start / z), max(high, start / z)
        if (z >= NEAR) != (z_end >= NEAR):
            at = (start + (NEAR - z) / (z_end - z) * (end - start)) / NEAR
            low, high = min(low, at), max(high, at)
    if not (high >= 0 and low <= size):
        return 0, 0
    return int(np.ceil(max(low - 0.501, 0.0))), int(min(high + 0.501, float(size)))


@njit(nogil=True, cache=True, error_model="numpy")
def fill_triangles(
    ids: np.ndarray,
    depth: np.ndarray,
    points: np.ndarray,
    faces: np.ndarray,
    face_ids: np.ndarray,
    front_only: bool,
    seen_ids: np.ndarray,
    seen_depth: np.ndarray,
    to_seen: np.ndarray,
    reach: np.ndarray,
) -> None:
    """Rasterise in homogeneous pixel coordinates (Olano and Greer), which needs no clipping."""
    (seen_rows, seen_columns), (depth_rows, depth_columns) = seen_ids.shape, seen_depth.shape
    for f in range(len(faces)):
        a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
        xa, ya, za = points[a, 0], points[a, 1], points[a, 2]
        xb, yb, zb = points[b, 0], points[b, 1], points[b, 2]
        xc, yc, zc = points[c, 0], points[c, 1], points[c, 2]
        left, right = _pixel_span(xa, xb, xc, za, zb, zc, ids.shape[1])
        if left >= right:
            continue
        top, bottom = _pixel_span(ya, yb, yc, za, zb, zc, ids.shape[0])
        ax, ay, a1 = yb * zc - zb * yc, zb * xc - xb * zc, xb * yc - yb * xc
        determinant = xa * ax + ya * ay + za * a1
        if top >= bottom or determinant == 0 or (front_only and determinant > 0):
            continue
        bx, by, b1 = yc * za - zc * ya, zc * xa - xc * za, xc * ya - yc * xa
        cx, cy, c1 = ya * zb - za * yb, za * xb - xa * zb, xa * yb - ya * xb
        scale, own = 1 / determinant, np.uint32(face_ids[f] % (1 << ID_BITS))
        ax, bx, cx = ax * scale, bx * scale, cx * scale
        # Unsigned indices spare numba its test for negative ones, a third of this loop's time.
        for row in range(np.uintp(top), np.uintp(bottom)):
            y, first, last = row + 0.5, float(left), float(right)
            a0, b0, c0 = (ay * y + a1) * scale, (by * y + b1) * scale, (cy * y + c1) * scale
            if right - left > NARROW:
                for slope, start in ((ax, a0), (bx, b0), (cx, c0)):
                    if slope > 0:
                        first = max(first, -start / slope - 0.6)
                    elif slope < 0:
                        last = min(last, -start / slope + 0.6)
            for column in range(np.uint32(min(first, right)), np.uint32(max(last, left))):
                x = column + 0.5
                # Each corner's barycentric weight, divided by the pixel's depth.
                wa, wb, wc = ax * x + a0, bx * x + b0, cx * x + c0
                inverse_depth = wa + wb + wc
                if min(wa, wb, wc) < -EDGE_SLACK * inverse_depth:
                    continue
                if inverse_depth <= 0 or inverse_depth * depth[row, column] <= 1:
                    continue
                z = 1 / inverse_depth
                if seen_rows:
                    du = to_seen[own, 0, 0] * x + to_seen[own, 0, 1] * y + to_seen[own, 0, 2]
                    dv = to_seen[own, 1, 0] * x + to_seen[own, 1, 1] * y + to_seen[own, 1, 2]
                    dz = to_seen[own, 2, 0] * x + to_seen[own, 2, 1] * y + to_seen[own, 2, 2]
                    for _ in range(1 + CUT_STEPS * (reach[own] > 0)):
                        seen_z = dz * z + to_seen[own, 2, 3]
                        u = (du * z + to_seen[own, 0, 3]) / seen_z
                        v = (dv * z + to_seen[own, 1, 3]) / seen_z
                        if (
                            not (seen_z > 0 and 0 <= u < 1 and 0 <= v < 1)
                            or seen_ids[np.uint32(v * seen_rows), np.uint32(u * seen_columns)]
                            == own
                            or seen_z
                            > seen_depth[np.uint32(v * depth_rows), np.uint32(u * depth_columns)]
                        ):
                            break
                        z += reach[own] / CUT_STEPS
                    else:
                        continue
                if NEAR <= z < depth[row, column]:
                    ids[row, column], depth[row, column] = face_ids[f], z
