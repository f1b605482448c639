"""A view's objects lifted to 3D: a coarse mesh that keeps the view's own fine outlines."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from viewshift.core.geometry import raster
from viewshift.core.geometry.cells import Cells
from viewshift.core.geometry.pinhole import Intrinsics, Pose, invert, lens_matrix, rays, transform
from viewshift.core.io.images import stretch_nearest

# Neighbouring cells are one surface if their disparities differ by less than this share of the
# median. A floor seen at a grazing angle needs the larger one.
JOIN_SAME_OBJECT, JOIN_OTHER_OBJECT = 0.25, 0.07
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_TRIANGLES = np.array([[0, 2, 1], [0, 3, 2]], dtype=np.int32)


@dataclass(frozen=True)
class Surface:
    """Quads, each of one object, cut to shape by that object's pixels in `outlines`."""

    corners: np.ndarray
    """quads x 4 x 3, in the source camera's frame."""
    ids: np.ndarray
    outlines: np.ndarray
    intrinsics: Intrinsics

    @classmethod
    def lift(cls, instances: np.ndarray, depth: np.ndarray, intrinsics: Intrinsics) -> "Surface":
        """`depth` is a square grid that sets the mesh's fineness."""
        side, outlines = len(depth), np.ascontiguousarray(instances, np.uint16)
        cells, disparity = Cells.of(outlines, (side, side)), (1 / depth).astype(np.float64)
        owners = np.ascontiguousarray(stretch_nearest(outlines, side, side))
        at_corners = _corner_disparities(
            cells.rows, cells.columns, cells.ids, owners, disparity, np.median(disparity)
        )
        uv = (np.stack([cells.columns, cells.rows], axis=1)[:, None] + _CORNERS) / side
        return cls(rays(uv, intrinsics) / at_corners[..., None], cells.ids, outlines, intrinsics)

    def draw(self, lens: Intrinsics, pose: Pose, size: tuple[int, int]) -> raster.Canvas:
        canvas, count = raster.Canvas.empty(*size), self.ids.max() + 1
        vertices = transform(self.corners.reshape(-1, 3), pose)
        faces = np.arange(0, len(vertices), 4, dtype=np.int32)[:, None, None] + _TRIANGLES
        to_source = np.broadcast_to(lens_matrix(self.intrinsics) @ invert(pose), (count, 3, 4))
        stencil = raster.Stencil(self.outlines, np.full((1, 1), np.inf), to_source, np.zeros(count))
        raster.draw(canvas, lens, vertices, faces.reshape(-1, 3), self.ids.repeat(2), stencil, True)
        return canvas


@njit(nogil=True, cache=True)
def _corner_disparities(
    rows: np.ndarray,
    columns: np.ndarray,
    ids: np.ndarray,
    owners: np.ndarray,
    disparity: np.ndarray,
    median: float,
) -> np.ndarray:
    """Each corner takes the mean of the cells around it that lie on the quad's own surface."""
    last = len(disparity) - 1
    result = np.empty((len(ids), 4))
    for quad in range(len(ids)):
        row, column, own = rows[quad], columns[quad], disparity[rows[quad], columns[quad]]
        if owners[row, column] != ids[quad]:
            # The cell's depth is another object's: borrow from the nearest cell of this one.
            nearest = 99
            for y in range(max(row - 2, 0), min(row + 2, last) + 1):
                for x in range(max(column - 2, 0), min(column + 2, last) + 1):
                    distance = (y - row) ** 2 + (x - column) ** 2
                    if owners[y, x] == ids[quad] and distance < nearest:
                        nearest, own = distance, disparity[y, x]
        for corner in range(4):
            total, count = 0.0, 0
            for around in range(4):
                y = min(max(row + _CORNERS[corner, 1] - around // 2, 0), last)
                x = min(max(column + _CORNERS[corner, 0] - around % 2, 0), last)
                join = JOIN_SAME_OBJECT if owners[y, x] == ids[quad] else JOIN_OTHER_OBJECT
                if abs(disparity[y, x] - own) < join * median:
                    total, count = total + disparity[y, x], count + 1
            result[quad, corner] = total / count if count else own
    return result
