"""Make the scene explain every pixel of the source, and note the depth at which it does."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from viewshift.core.geometry import raster
from viewshift.core.geometry.cells import Cells
from viewshift.core.geometry.mesh import NOTHING, Mesh, joined
from viewshift.core.geometry.pinhole import lens_matrix, pixel_centres, sample_nearest
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.kinds import IS_FLAT, IS_GROUND, LIKE, among
from viewshift.core.labels.vocabulary import IDS
from viewshift.scene.drawing import Triangles
from viewshift.scene.lifting.maps import Maps
from viewshift.scene.lifting.relief import Samples, relief_meshes, thickness_in_cells
from viewshift.scene.lifting.supports import settled
from viewshift.scene.record import SceneObject, Surface

GRID, MAX_CELLS = 128, 40_000
"""In a map of countless specks, those that get no cell are painted on the shell."""
TOO_FAR = 1.5
"""A shape does not explain a pixel that it draws so many doubts too far away."""
BULGE_DOUBTS, MIN_BULGE, BULGE_METRES = 2.5, 0.06, 0.12
BEARINGS = 360
_UPRIGHT = among("building, house, tree, streetlight, signboard, column, fence, door, curtain")
FRINGE = 0.025
"""In image widths. This near to its shape, an object is at the shape's depth."""


def _unexplained(
    maps: Maps, fitted: list[SceneObject], shell_depth: np.ndarray
) -> tuple[Cells, np.ndarray]:
    """The cells that need a relief, and its depth in each."""
    ids, evidence = maps.ids, maps.evidence
    depth = _drawn(maps, fitted)
    bulging = _bulging(maps)
    wanted = (ids >= maps.first_object) | stretch_nearest(bulging, *ids.shape)
    grid = (min(GRID, ids.shape[0]), min(GRID, ids.shape[1]))
    cells = Cells.of(ids * wanted, grid, np.where(depth < shell_depth, depth, np.nan))
    cells = cells.only(cells.ids > 0)
    cells = cells.only(np.sort(np.argsort(-cells.pixels, kind="stable")[:MAX_CELLS]))
    places, centres = cells.centres(), pixel_centres(*maps.depth.shape).reshape(-1, 2)
    usable = (bulging | ~maps.is_shell).ravel()
    coarse = np.where(bulging, evidence.depth, maps.depth)
    samples = Samples(centres[usable], maps.coarse.ravel()[usable], coarse.ravel()[usable])
    expected = samples.near(places, cells.ids, 3)[0]
    # A speck has no depth of its own, and sticks to what is around it.
    behind = sample_nearest(np.where(bulging, coarse, _as_drawn(maps, depth)), places)
    if not evidence.measured:
        # It is at one depth, or a speck on an outline would be a spike from near to far.
        behind = np.exp(np.bincount(cells.ids, np.log(behind)) / np.bincount(cells.ids).clip(1))[
            cells.ids
        ]
    known = np.isin(cells.ids, [one.id for one in fitted]) | (cells.ids < maps.first_object)
    expected = np.where(known & np.isfinite(expected), expected, 0.99 * behind)
    doubt = sample_nearest(evidence.doubt, places).clip(0.015 if evidence.measured else 0.07)
    explained = cells.means < expected * np.exp(TOO_FAR * doubt)
    shaped = Samples(places[explained], cells.ids[explained], cells.means[explained])
    nearest, gaps = shaped.near(places, cells.ids)
    share = np.exp(-gaps / FRINGE) * (not evidence.measured)
    front = share * np.nan_to_num(nearest) + (1 - share) * expected
    front = _upright(maps, cells, front, np.where(explained, cells.means, np.nan))
    limit = 0.997 * sample_nearest(shell_depth, places)
    on_shell = IS_FLAT[maps.classes[cells.ids]] & (front > 0.9 * limit) & (gaps > FRINGE)
    front = np.where(on_shell, limit, front)
    left = ~explained | (cells.counted < cells.pixels)
    return cells.only(left), np.minimum(front, limit)[left]


def complete(
    maps: Maps, fitted: list[SceneObject], shell_depth: np.ndarray
) -> tuple[list[SceneObject], list[Surface], np.ndarray]:
    """All the objects, the shell's bulges, and the source's depth."""
    meshes = _reliefs(maps, *_unexplained(maps, fitted, shell_depth), fitted)
    shell = [
        Surface(i, int(maps.classes[i]), meshes.pop(i), "bulge")
        for i in [*meshes]
        if i < maps.first_object
    ]
    objects = [
        replace(one, mesh=joined([one.mesh, meshes.pop(one.id)])) if one.id in meshes else one
        for one in fitted
    ]
    objects += [_unshaped(maps, i, mesh, fitted) for i, mesh in meshes.items()]
    depth = _drawn(maps, [*shell, *objects])
    specks = {*range(maps.first_object, len(maps.classes))} - {one.id for one in objects}
    shell += [Surface(i, int(maps.classes[i]), NOTHING) for i in sorted(specks - maps.merged)]
    inside = (maps.ids >= maps.first_object) & np.isfinite(depth)
    return objects, shell, np.where(inside, depth, np.minimum(depth, shell_depth))


def _drawn(maps: Maps, parts: Sequence[SceneObject | Surface]) -> np.ndarray:
    """Each part's depth, on its own pixels alone."""
    count, lens = len(maps.classes), maps.evidence.stance.lens
    same_camera = np.broadcast_to(lens_matrix(lens), (count, 3, 4))
    stencil = raster.Stencil(maps.ids, np.full((1, 1), np.inf), same_camera, np.zeros(count))
    canvas = raster.Canvas.empty(*maps.ids.shape)
    Triangles(parts).draw(canvas, lens, maps.evidence.pose, stencil)
    return canvas.depth


def _as_drawn(maps: Maps, depth: np.ndarray) -> np.ndarray:
    coarse = stretch_nearest(depth, *maps.depth.shape)
    return np.where(np.isfinite(coarse), coarse, maps.depth)


def _bulging(maps: Maps) -> np.ndarray:
    """Where the shell's own classes stand well before it: a lintel, a pillar or a slope."""
    evidence, classes = maps.evidence, maps.classes[maps.coarse]
    margin = BULGE_DOUBTS * evidence.doubt + (MIN_BULGE if evidence.measured else 3 * MIN_BULGE)
    nearer = maps.is_shell & (evidence.depth * np.exp(margin) < maps.shell_depth)
    slope = IS_GROUND[classes] & (maps.rays[..., 2] > -0.005) & (maps.enclosure.ceiling is None)
    free = (classes == IDS["wall"]) | (evidence.measured & (classes == IDS["ceiling"]))
    broad = cv2.morphologyEx((nearer & free).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), "u1"))
    return broad.view(bool) | (nearer & slope)


def _upright(maps: Maps, cells: Cells, depth: np.ndarray, shaped: np.ndarray) -> np.ndarray:
    """A front, a tree or a pole is equally far away all the way up each of its columns."""
    rays = maps.evidence.stance.directions(cells.centres())
    level = np.hypot(rays[:, 0], rays[:, 1])
    bearings = (np.arctan2(rays[:, 1], rays[:, 0]) / np.pi + 1) * BEARINGS / 2
    columns = np.unique(cells.ids * BEARINGS + bearings.astype(int), return_inverse=True)[1]
    weights = np.where(np.isfinite(shaped), 1, 0.02)
    mean = np.bincount(columns, weights * depth * level) / np.bincount(columns, weights)
    upright = _UPRIGHT[LIKE[maps.classes[cells.ids]]] & (not maps.evidence.measured)
    return np.where(upright, mean[columns] / level.clip(0.1), depth)


def _reliefs(
    maps: Maps, cells: Cells, front: np.ndarray, fitted: list[SceneObject]
) -> dict[int, Mesh]:
    lens, most = maps.evidence.stance.lens, np.full(len(maps.classes), np.inf)
    most[: maps.first_object] = BULGE_METRES
    for one in fitted:
        most[one.id] = one.size.min() if IS_FLAT[one.class_id] else one.size[:2].min()
    thickness = thickness_in_cells(cells) * front / (lens[0] * cells.grid[1])
    back = front + np.minimum(thickness, most[cells.ids])
    return relief_meshes(cells, front, back, lens, maps.evidence.pose)


def _unshaped(maps: Maps, piece: int, mesh: Mesh, fitted: list[SceneObject]) -> SceneObject:
    """An object that is all relief."""
    low, high = mesh.bounds()
    centre, size, class_id = (low + high) / 2, high - low, int(maps.classes[piece])
    uvz = lens_matrix(maps.evidence.stance.lens) @ maps.evidence.pose @ [*centre, 1]
    shown_on = int(sample_nearest(maps.coarse, uvz[:2] / uvz[2]))
    one = SceneObject(piece, class_id, centre, size, 90, mesh, "object", reach=size.min())
    return settled(one, fitted, maps.enclosure, maps.evidence.camera, shown_on)
