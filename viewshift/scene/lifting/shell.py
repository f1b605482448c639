"""The surfaces that enclose a scene: a room's floor, walls and ceiling, or ground and sky."""

import cv2
import numpy as np
import shapely
from shapely import Polygon

from viewshift.core.geometry import pinhole
from viewshift.core.geometry.mesh import NOTHING, joined
from viewshift.core.geometry.pinhole import Intrinsics, Pose
from viewshift.core.geometry.solids import band, sheet
from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.labels.kinds import IS_GROUND, IS_OUTDOOR, IS_SHELL, among
from viewshift.core.labels.vocabulary import CLASS_COUNT, IDS, IS_STUFF, UNKNOWN
from viewshift.scene.record import Surface

HORIZON = 20_000.0
MARGIN = 3.0
"""The space around a room, for a camera that leaves it."""
CELLS, NEAR_METRES, LAYER = 256, 5.0, 0.001
"""The ground's map is even within NEAR_METRES of the camera, and ever coarser beyond."""
_FLOORS = IS_GROUND & IS_SHELL


def shell_ids(layout: np.ndarray, outdoors: bool) -> np.ndarray:
    """For each class of the shell its id, from 1 up, and 0 for the others.

    What a window shows of the outside is painted on a room's shell.
    """
    present = np.bincount(layout.ravel(), minlength=CLASS_COUNT) > 0
    if outdoors:
        used = (present & _FLOORS) | among("sky")
        used[IDS["grass"]] |= not (present & _FLOORS).any()
    else:
        used = present & (IS_SHELL | (IS_OUTDOOR & IS_STUFF)) | among("wall, floor, ceiling")
    return used.cumsum() * used


def room_shell(outline: Polygon, ceiling: float, ids: np.ndarray) -> list[Surface]:
    shell, around = [], outline.envelope.buffer(MARGIN, join_style="mitre")
    for area, role in ((outline, "face"), (around, "beyond")):
        level = area if role == "face" else around - outline.buffer(-0.01)
        meshes = {
            IDS["wall"]: band(_clockwise(area), 0, ceiling),
            IDS["floor"]: sheet(level, 0),
            IDS["ceiling"]: sheet(level, ceiling, faces_up=False),
        }
        shell += [Surface(int(ids[c]), c, mesh, role) for c, mesh in meshes.items()]  # type: ignore[arg-type]
    return _with_paint(shell, ids)


def open_shell(
    layout: np.ndarray, lens: Intrinsics, camera: Pose, ids: np.ndarray
) -> list[Surface]:
    """Each kind of ground goes on, beyond what is seen of it, to wherever it is the nearest."""
    world, plan = shapely.box(-HORIZON, -HORIZON, HORIZON, HORIZON), _plan(layout, lens, camera)
    sky = joined([band(_clockwise(world), 0, HORIZON), sheet(world, HORIZON, faces_up=False)])
    areas = np.bincount(plan.ravel(), minlength=CLASS_COUNT) + 0.5
    base, *others = sorted(np.flatnonzero(ids * _FLOORS).tolist(), key=lambda c: -areas[c])
    meshes = {IDS["sky"]: sky, base: sheet(world, 0)}
    meshes |= {c: sheet(_patches(plan == c), LAYER * n) for n, c in enumerate(others, start=1)}
    return [Surface(int(ids[c]), c, mesh) for c, mesh in meshes.items()]


def _clockwise(area: Polygon) -> np.ndarray:
    return shapely.get_coordinates(shapely.orient_polygons(area, exterior_cw=True).exterior)


def _with_paint(shell: list[Surface], ids: np.ndarray) -> list[Surface]:
    painted = sorted({*np.flatnonzero(ids).tolist()} - {surface.class_id for surface in shell})
    return shell + [Surface(int(ids[c]), c, NOTHING) for c in painted]


def _metres(cells: np.ndarray) -> np.ndarray:
    return NEAR_METRES * np.sinh(((cells + 0.5) / CELLS * 2 - 1) * 6)


def _plan(layout: np.ndarray, lens: Intrinsics, camera: Pose) -> np.ndarray:
    y, x = _metres(np.indices((CELLS, CELLS)))
    uvz = pinhole.project(pinhole.transform(np.dstack([x, y, 0 * x]), camera), lens)
    labels = pinhole.sample_nearest(layout, uvz)
    labels = np.where(pinhole.in_frame(uvz) & _FLOORS[labels], labels, UNKNOWN).astype(np.uint8)
    # Roads run on behind the camera, so a gap along x counts for less than one across.
    return cv2.medianBlur(fill_nearest(labels, labels != UNKNOWN, spacing=(5, 1)), 3)


def _patches(mask: np.ndarray) -> shapely.Geometry:
    """Where the ground's map is true, as polygons in metres."""
    rings, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    area = Polygon()
    for ring in sorted(rings, key=cv2.contourArea, reverse=True)[:50]:
        if len(corners := cv2.approxPolyDP(ring, 1, True)[:, 0]) > 2:
            area ^= Polygon(corners).buffer(0)
    return shapely.transform(area.buffer(0.5, join_style="mitre").segmentize(6), _metres).buffer(0)
