"""One layout to one scene, in the order in which each part can be known."""

import numpy as np
import shapely

from viewshift.core.geometry.pinhole import Intrinsics, Pose
from viewshift.core.geometry.raster import Canvas
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.kinds import is_outdoors
from viewshift.core.labels.vocabulary import IDS
from viewshift.model.room.network import RoomNet
from viewshift.pipeline.annotation.alignment import depth_like
from viewshift.pipeline.scenes.room_views import SIDE
from viewshift.scene.drawing import Triangles
from viewshift.scene.lifting import measuring
from viewshift.scene.lifting.camera import fit_camera
from viewshift.scene.lifting.completing import complete
from viewshift.scene.lifting.evidence import Evidence, gather
from viewshift.scene.lifting.maps import Maps
from viewshift.scene.lifting.objects import place_all
from viewshift.scene.lifting.pieces import number_pieces
from viewshift.scene.lifting.shell import HORIZON, open_shell, room_shell, shell_ids
from viewshift.scene.lifting.supports import Enclosure
from viewshift.scene.lifting.walls import fit_walls
from viewshift.scene.outlines import without_outlines
from viewshift.scene.record import Sight, Surface
from viewshift.scene.scene import Scene
from viewshift.scene.source import Source
from viewshift.scene.unseen import kind_of_room

LOWEST_CEILING = 2.25


def camera_of(source: Source, network: RoomNet) -> Evidence:
    """Its `pose` and `height` are those of `lift_source`, which goes on to fit every object."""
    return _enclosed(source, without_outlines(source.layout), network)[0]


def _enclosed(
    source: Source, layout: np.ndarray, network: RoomNet
) -> tuple[Evidence, shapely.Polygon | None, float]:
    """With the floor's outline and the ceiling's height, if it is a room."""
    evidence = _evidence(source, layout, network)
    if is_outdoors(layout):
        return evidence, None, np.inf
    outline, ceiling = fit_walls(layout, evidence)
    if ceiling >= LOWEST_CEILING or source.in_metres:
        return evidence, outline, ceiling
    # Nobody builds so low, so everything is larger than it seemed.
    scale = LOWEST_CEILING / ceiling
    return evidence.scaled(scale), shapely.transform(outline, lambda xy: xy * scale), LOWEST_CEILING


def lift_source(source: Source, network: RoomNet) -> Scene:
    """With nothing invented."""
    layout, lens = without_outlines(source.layout), source.intrinsics
    evidence, outline, ceiling = _enclosed(source, layout, network)
    numbers = shell_ids(layout, outdoors := outline is None)
    if outdoors:
        enclosure = Enclosure(np.zeros((0, 2)), None)
        shell = open_shell(layout, lens, evidence.pose, numbers)
    else:
        corners = shapely.get_coordinates(shapely.orient_polygons(outline))[:-1]
        enclosure, shell = Enclosure(corners, ceiling), room_shell(outline, ceiling, numbers)
    camera = evidence.pose
    ids = number_pieces(layout, numbers, evidence)
    classes = np.zeros(max(ids.max(), numbers.max()) + 1, np.uint8)
    classes[ids] = layout
    coarse, fine = (_depth_of(shell, lens, camera, size) for size in ((SIDE, SIDE), ids.shape))
    maps = Maps(ids, classes, numbers.max() + 1, evidence, enclosure, coarse)
    objects, bulges, depth = complete(maps, place_all(maps), fine)
    # Whoever gives a depth has measured their moves by it, however the solids have turned out.
    unit = _median_depth(evidence.depth if evidence.measured else depth, layout)
    sight = Sight(source.layout, ids, depth, lens, camera, unit)
    return Scene(
        "outdoors" if outdoors else kind_of_room(layout),
        tuple(sorted(objects, key=lambda one: one.id)),
        enclosure.outline,
        enclosure.ceiling,
        (*shell, *bulges),
        sight,
    )


def _evidence(source: Source, layout: np.ndarray, network: RoomNet) -> Evidence:
    coarse = stretch_nearest(layout, SIDE, SIDE)
    stance = fit_camera(network, layout, source.intrinsics)
    if source.depth is not None:
        depth = stretch_nearest(source.depth, SIDE, SIDE)
        evidence = gather(network, coarse, measuring.levelled(stance, coarse, depth))
        return measuring.with_depth(evidence, coarse, depth, measuring.EXACT, source.in_metres)
    evidence = gather(network, coarse, stance)
    if source.disparity is None:
        return evidence
    # One photo cannot fix its disparity's shift, so that comes from the layout's own depth.
    depth = depth_like(stretch_nearest(source.disparity, SIDE, SIDE), evidence.depth)
    return measuring.with_depth(evidence, coarse, depth, measuring.ESTIMATED)


def _depth_of(shell: list[Surface], lens: Intrinsics, camera: Pose, size: tuple) -> np.ndarray:
    Triangles(shell).draw(canvas := Canvas.empty(*size), lens, camera)
    return np.minimum(canvas.depth, 2 * HORIZON)


def _median_depth(depth: np.ndarray, layout: np.ndarray) -> float:
    """The sky counts as farthest, but is never the median: every move would be miles long."""
    solid = stretch_nearest(layout, 256, 256) != IDS["sky"]
    depths = stretch_nearest(depth, 256, 256)[solid]
    depths = depths[depths < HORIZON / 2]
    if not len(depths):
        return 50.0
    return float(np.quantile(depths, min(0.5 * solid.size / len(depths), 0.8)))
