"""A z-buffered triangle rasteriser, shared by the scene generator and the layout models."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float, Int
from numba import njit

from viewshift.core.geometry.pinhole import Intrinsics

NEAR = 1e-3
# Pixel centres exactly on a shared edge belong to both triangles, so meshes have no cracks.
EDGE_SLACK = 1e-7


@dataclass(frozen=True)
class Canvas:
    """What has been drawn so far. Draw several meshes on one to compose them by depth."""

    ids: Int[np.ndarray, "h w"]
    """The id of the nearest face, or -1."""
    depth: Float[np.ndarray, "h w"]
    """Its z, or infinity."""
    uv: Float[np.ndarray, "h w 2"] | None = None
    """Give this to learn where in its stencil each pixel was read."""

    @classmethod
    def empty(cls, height: int, width: int) -> "Canvas":
        shape = (height, width)
        return cls(np.full(shape, -1, np.int32), np.full(shape, np.inf, np.float32))


def draw(
    canvas: Canvas,
    intrinsics: Intrinsics,
    vertices: Float[np.ndarray, "v 3"],
    faces: Int[np.ndarray, "f 3"],
    face_ids: Int[np.ndarray, " f"],
    stencil: tuple[Float[np.ndarray, "v 3"], Int[np.ndarray, "sh sw"]] | None = None,
    front_only: bool = False,
) -> None:
    """Draw triangles whose vertices are in camera coordinates.

    A `stencil` is each vertex's (u z, v z, z) in a view's map of ids: a face then shows only
    where that map holds its own id, so a coarse mesh keeps the map's fine outline. `front_only`
    hides faces whose corners run anticlockwise in the image.
    """
    height, width = canvas.ids.shape
    fx, fy, cx, cy = intrinsics * [width, height, width, height]
    x, y, z = vertices.T
    uv, stencil_ids = stencil or (np.zeros((len(vertices), 3)), np.zeros((0, 0)))
    _draw(
        canvas.ids,
        canvas.depth,
        np.zeros((0, 0, 2), np.float32) if canvas.uv is None else canvas.uv,
        np.stack([fx * x + cx * z, fy * y + cy * z, z], axis=1, dtype=np.float64),
        np.ascontiguousarray(faces, np.int32),
        np.ascontiguousarray(face_ids, np.int32),
        np.ascontiguousarray(uv, np.float64),
        np.ascontiguousarray(stencil_ids, np.uint16),
        front_only,
    )


@njit(nogil=True)
def _pixel_span(points: np.ndarray, face: np.ndarray, axis: int, size: int) -> tuple[int, int]:
    """The pixels along one axis that the part of a face beyond the near plane can cover."""
    low, high = np.inf, -np.inf
    for corner in range(3):
        a, b = face[corner], face[(corner + 1) % 3]
        za, zb = points[a, 2], points[b, 2]
        if za >= NEAR:
            at = points[a, axis] / za
            low, high = min(low, at), max(high, at)
        if (za >= NEAR) != (zb >= NEAR):
            share = (NEAR - za) / (zb - za)
            at = (points[a, axis] + share * (points[b, axis] - points[a, axis])) / NEAR
            low, high = min(low, at), max(high, at)
    if high < 0 or low > size:
        return 0, 0
    return int(np.ceil(max(low - 0.501, 0.0))), int(min(high + 0.501, float(size)))


@njit(nogil=True, error_model="numpy")
def _draw(
    ids: np.ndarray,
    depth: np.ndarray,
    read_at: np.ndarray,
    points: np.ndarray,
    faces: np.ndarray,
    face_ids: np.ndarray,
    uv: np.ndarray,
    stencil: np.ndarray,
    front_only: bool,
) -> None:
    """Rasterise in homogeneous pixel coordinates (Olano and Greer), which needs no clipping."""
    stencil_height, stencil_width = stencil.shape
    for f in range(len(faces)):
        left, right = _pixel_span(points, faces[f], 0, ids.shape[1])
        if left >= right:
            continue
        top, bottom = _pixel_span(points, faces[f], 1, ids.shape[0])
        a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
        xa, ya, za = points[a, 0], points[a, 1], points[a, 2]
        xb, yb, zb = points[b, 0], points[b, 1], points[b, 2]
        xc, yc, zc = points[c, 0], points[c, 1], points[c, 2]
        ax, ay, a1 = yb * zc - zb * yc, zb * xc - xb * zc, xb * yc - yb * xc
        bx, by, b1 = yc * za - zc * ya, zc * xa - xc * za, xc * ya - yc * xa
        cx, cy, c1 = ya * zb - za * yb, za * xb - xa * zb, xa * yb - ya * xb
        determinant = xa * ax + ya * ay + za * a1
        if determinant == 0 or (front_only and determinant < 0):
            continue
        scale = 1 / determinant
        for row in range(top, bottom):
            for column in range(left, right):
                x, y = column + 0.5, row + 0.5
                # Each corner's barycentric weight, divided by the pixel's depth.
                wa = (ax * x + ay * y + a1) * scale
                wb = (bx * x + by * y + b1) * scale
                wc = (cx * x + cy * y + c1) * scale
                inverse_depth = wa + wb + wc
                if inverse_depth <= 0 or min(wa, wb, wc) < -EDGE_SLACK * inverse_depth:
                    continue
                z = 1 / inverse_depth
                if z < NEAR or z >= depth[row, column]:
                    continue
                if stencil_height:
                    # The map is projected from its own camera, which therefore sees it exactly.
                    own_z = wa * uv[a, 2] + wb * uv[b, 2] + wc * uv[c, 2]
                    u = (wa * uv[a, 0] + wb * uv[b, 0] + wc * uv[c, 0]) / own_z
                    v = (wa * uv[a, 1] + wb * uv[b, 1] + wc * uv[c, 1]) / own_z
                    stencil_row = min(max(int(v * stencil_height), 0), stencil_height - 1)
                    stencil_column = min(max(int(u * stencil_width), 0), stencil_width - 1)
                    if stencil[stencil_row, stencil_column] != face_ids[f]:
                        continue
                    if len(read_at):
                        read_at[row, column, 0], read_at[row, column, 1] = u, v
                ids[row, column], depth[row, column] = face_ids[f], z
