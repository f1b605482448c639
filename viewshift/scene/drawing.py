"""Draw a scene from any pose. A view depends on nothing but the scene and that pose."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from viewshift.core.geometry import raster
from viewshift.core.geometry.mesh import joined
from viewshift.core.geometry.pinhole import Intrinsics, Pose, invert, lens_matrix, transform
from viewshift.core.labels.kinds import IS_FLAT, among
from viewshift.core.labels.vocabulary import UNKNOWN
from viewshift.scene.framing import Frame
from viewshift.scene.outlines import unknown_outlines
from viewshift.scene.record import SceneObject, Sight, Surface
from viewshift.scene.shading import face_shades
from viewshift.scene.view import Origin, View

FARTHEST = 60.0
"""In median depths. The sky is given this depth, which a 16-bit depth map can still hold."""
BEHIND_THE_WALL = 0.05
OFF_THE_GRID = np.array([0, 0, 1e-7, 1e-7])
"""At another size, a pixel's centre could lie exactly on the edge of one of the source's."""
_HIDES_NOTHING = IS_FLAT & ~among("door, screen door, curtain, blind")
SAME_SURFACE, MAX_SLANT = 0.04, 0.06
"""Shares of the depth."""


class Triangles:
    """If they are `shaded`, each face's shade is drawn in the high bits of its id."""

    def __init__(self, parts: Sequence[SceneObject | Surface], shaded: bool = False) -> None:
        self.mesh = joined([part.mesh for part in parts])
        ids = np.array([part.id for part in parts], np.int32)
        self.ids = ids.repeat([len(part.mesh.faces) for part in parts])
        self.tags = self.ids | face_shades(self.mesh) << raster.ID_BITS if shaded else self.ids

    def draw(
        self,
        canvas: raster.Canvas,
        lens: Intrinsics,
        camera_from_scene: Pose,
        stencil: raster.Stencil | None = None,
        without: Sequence[int] = (),
    ) -> None:
        """With no stencil they are faces of the shell."""
        points = transform(self.mesh.vertices, camera_from_scene)
        kept = np.isin(self.ids, without, invert=True) if without else slice(None)
        faces, ids = self.mesh.faces[kept], self.tags[kept]
        raster.draw(canvas, lens, points, faces, ids, stencil, stencil is None)


class Drawer:
    """The first surface of the shell is also the backdrop, for rays that meet nothing."""

    def __init__(
        self, sight: Sight, shell: Sequence[Surface], objects: Sequence[SceneObject]
    ) -> None:
        self.sight, self.backdrop = sight, shell[0].id
        parts: list[Surface | SceneObject] = [*shell, *objects]
        count = max(int(sight.ids.max()), *(part.id for part in parts)) + 1
        self.classes, self.reach = np.zeros(count, np.uint8), np.zeros(count)
        self.is_shell, self.in_place = np.zeros((2, count), bool)
        self.undo = np.tile(np.eye(4), (count, 1, 1))
        for surface in shell:
            self.classes[surface.id] = surface.class_id
            self.is_shell[surface.id] = self.in_place[surface.id] = True
        for one in objects:
            self.classes[one.id], self.reach[one.id] = one.class_id, one.reach
            self.undo[one.id] = one.undo
            self.in_place[one.id] = one.source != "added" and (one.undo == np.eye(4)).all()
        self.uvz_from_scene = lens_matrix(sight.intrinsics) @ sight.camera_from_scene @ self.undo
        # What a user adds may well stand where the source saw nothing: no pixel is then in frame.
        self.uvz_from_scene[[one.id for one in objects if one.source == "added"]] = 0
        self.faces = Triangles([surface for surface in shell if surface.role != "bulge"], True)
        self.solids = Triangles([*(one for one in shell if one.role == "bulge"), *objects], True)
        hung = (one for one in objects if one.support == "wall")
        backs, camera = ((one.id, _back_of(one)) for one in hung), invert(sight.camera_from_scene)
        self.hung = [(one, back) for one, back in backs if back @ camera[:, 3] > 0]
        self.free_to = _farthest_in_pixel(sight.ids, sight.depth)
        # Nothing lay behind a rug or a picture, so no rim of a neighbour comes out when it goes.
        self.free_to[_HIDES_NOTHING[sight.layout] & ~self.in_place[sight.ids]] = 1e6
        in_units = np.diag([*[1 / sight.unit] * 3, 1]) @ sight.camera_from_scene
        shown = np.where(sight.layout == UNKNOWN, 0, sight.ids)
        undo = in_units @ self.undo @ invert(in_units)
        corners = {one.id: transform(one.corners(), in_units) for one in objects}
        self.origin = Origin(sight.layout, shown, sight.intrinsics, undo, self.in_place, corners)

    def _draw(self, pose: Pose, frame: Frame) -> tuple[raster.Canvas, np.ndarray, np.ndarray]:
        """Ids, also of unknown objects, with depth in metres; what the source shows; and shades."""
        lens, size = frame.intrinsics + OFF_THE_GRID, frame.shape
        sight, canvas, camera = self.sight, raster.Canvas.empty(*size), self.sight.camera(pose)
        to_source = self.uvz_from_scene @ invert(camera)
        stencil = raster.Stencil(sight.ids, self.free_to, to_source, self.reach)
        # A wall shows from inside only, and so does what hangs on it.
        place = invert(camera)[:, 3]
        behind = [one for one, back in self.hung if back @ place < -BEHIND_THE_WALL]
        self.solids.draw(canvas, lens, camera, stencil, behind)
        self.faces.draw(canvas, lens, camera)
        # Towards the horizon, one pixel of the source spans a long stretch of floor.
        slack = 1.5 / (sight.height * sight.intrinsics[1] * len(sight.ids))
        seen, shade = _match_source(
            canvas.ids,
            canvas.depth,
            raster.from_pixels(to_source, lens, size),
            (sight.ids, self.free_to),
            (self.is_shell, self.in_place),
            (self.backdrop, FARTHEST * sight.unit, slack),
        )
        return canvas, seen, shade

    def view(self, pose: Pose, frame: Frame) -> View:
        sight, (canvas, seen, shade) = self.sight, self._draw(pose, frame)
        if np.allclose(pose, np.eye(4), rtol=0, atol=1e-6):
            # No tie may spoil a pixel. Only the source itself has its unknown outlines.
            ours, theirs = _overlap(frame, sight)
            ids = sight.ids[theirs]
            known = frame.shape != sight.ids.shape or ~unknown_outlines(sight.layout)
            unedited = self.in_place[canvas.ids[ours]] & self.in_place[ids]
            canvas.ids[ours] = np.where(unedited, ids * known, canvas.ids[ours])
            seen[ours] |= unedited
        layout, instances = _named(canvas.ids, self.classes)
        depth = np.divide(canvas.depth, np.float32(sight.unit), out=canvas.depth)
        np.minimum(depth, FARTHEST, out=depth)
        return View(layout, instances, depth, ~seen, shade, pose, frame.intrinsics, self.origin)


def _overlap(frame: Frame, sight: Sight) -> tuple[tuple, tuple]:
    """With no move: the part of a view that the source shows, and the source's pixels in it."""
    ours, theirs = [], []
    for axis, side, own in zip((1, 0), frame.shape, sight.ids.shape, strict=True):
        (focal, centre), (own_focal, own_centre) = (
            frame.intrinsics[axis::2],
            sight.intrinsics[axis::2],
        )
        at = ((np.arange(side) + 0.5) / side - centre) / focal * own_focal + own_centre
        ours.append(slice(*at.searchsorted([0, 1])))
        theirs.append((at[ours[-1]] * own).astype(int))
    return tuple(ours), np.ix_(*theirs)


def _back_of(one: SceneObject) -> np.ndarray:
    """As a plane, which is above 0 on the side of its front."""
    return invert(one.scene_from_box)[1] + [0, 0, 0, one.size[1] / 2]


@njit(nogil=True, cache=True)
def _named(ids: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's class, and its id unless that class is unknown."""
    layout, instances = np.empty(ids.shape, np.uint8), np.empty(ids.shape, np.uint16)
    for row in range(ids.shape[0]):
        for column in range(ids.shape[1]):
            layout[row, column] = class_id = classes[ids[row, column]]
            instances[row, column] = ids[row, column] * (class_id != UNKNOWN)
    return layout, instances


@njit(nogil=True, cache=True)
def _farthest_in_pixel(ids: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """A slanted surface spans a range of depth in one pixel. With its middle alone, whatever
    touches that surface would show through it in stripes."""
    (rows, columns), farthest = ids.shape, np.empty_like(depth)
    for y in range(rows):
        for x in range(columns):
            own, z, down, across = ids[y, x], depth[y, x], 0.0, 0.0
            for step in (-1, 1):
                if 0 <= y + step < rows and ids[y + step, x] == own:
                    down = max(down, abs(depth[y + step, x] - z))
                if 0 <= x + step < columns and ids[y, x + step] == own:
                    across = max(across, abs(depth[y, x + step] - z))
            farthest[y, x] = 1.002 * z + min(0.6 * (down + across), MAX_SLANT * z)
    return farthest


@njit(nogil=True, cache=True, error_model="numpy")
def _match_source(
    ids: np.ndarray,
    depth: np.ndarray,
    to_source: np.ndarray,
    source: tuple[np.ndarray, np.ndarray],
    tables: tuple[np.ndarray, np.ndarray],
    constants: tuple[int, float, float],
) -> tuple[np.ndarray, np.ndarray]:
    """Paint the shell with the source's ids. Returns what the source shows, and the shades."""
    (source_ids, source_depth), (is_shell, in_place) = source, tables
    backdrop, farthest, slack = constants
    (rows, columns), width = source_ids.shape, ids.shape[1]
    shown_ids, shown_depth = source_ids.ravel(), source_depth.ravel()
    seen, shade = np.zeros(ids.shape, np.bool_), np.full(ids.shape, 200, np.uint8)
    matrices = to_source.reshape(-1, 12)
    places, theres = np.empty(width, np.int32), np.empty(width)
    for row in range(ids.shape[0]):
        tags, depths, sees, y, end = ids[row], depth[row], seen[row], row + 0.5, 0
        # Run by run of one face, so that the arithmetic is compiled to vector instructions.
        while end < width:
            start, tag = end, tags[end]
            while end < width and tags[end] == tag:
                end += 1
            if tag < 0:
                tags[start:end], depths[start:end] = backdrop, farthest
                continue
            own, shade[row, start:end] = tag % (1 << raster.ID_BITS), tag >> raster.ID_BITS
            ua, ub, uc, ud, va, vb, vc, vd, za, zb, zc, zd = matrices[own]
            for column in range(np.uintp(start), np.uintp(end)):
                x, z = column + 0.5, depths[column]
                theres[column] = there = (za * x + zb * y + zc) * z + zd
                u = ((ua * x + ub * y + uc) * z + ud) / there
                v = ((va * x + vb * y + vc) * z + vd) / there
                inside = (there > 0) & (u >= 0) & (u < 1) & (v >= 0) & (v < 1)
                at = np.floor(v * rows) * columns + np.floor(u * columns)
                tags[column], places[column] = own, np.int32(at if inside else -1.0)
            for column in range(np.uintp(start), np.uintp(end)):
                if places[column] < 0:
                    continue
                pixel, there = np.uint32(places[column]), theres[column]
                shown, far = shown_ids[pixel], shown_depth[pixel]
                level, before = (
                    abs(far - there) < (SAME_SURFACE + slack * far) * there,
                    there <= far,
                )
                if is_shell[own] and (level if is_shell[shown] else in_place[shown] and before):
                    tags[column] = shown
                sees[column] = tags[column] == shown and (level or before)
    return seen, shade
