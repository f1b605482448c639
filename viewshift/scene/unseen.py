"""Furnish what the source does not show, as the kind of place that it is."""

from collections.abc import Iterator

import numpy as np
import shapely
from shapely import Polygon

from viewshift.core.geometry import pinhole
from viewshift.core.geometry.mesh import Mesh, upright_pose
from viewshift.core.labels.kinds import IS_MASS, LIKE, among
from viewshift.core.labels.vocabulary import CLASS_COUNT, IDS
from viewshift.model.room.shapes import read_shapes
from viewshift.pipeline.scenes import furnishing, furniture
from viewshift.pipeline.scenes.furnishing import Room
from viewshift.pipeline.scenes.groups import ROOM_KINDS
from viewshift.pipeline.scenes.stock import pick_shape
from viewshift.pipeline.scenes.world import Builder
from viewshift.scene.lifting.forms import forms_of
from viewshift.scene.record import RoomKind, SceneObject, Sight, heading_of
from viewshift.scene.scene import Scene

STANDING_ROOM = 0.8
_SIGNS: dict[RoomKind, dict[str, float]] = {
    "bathroom": {"toilet": 9, "bathtub": 9, "shower": 5, "towel": 2, "sink": 1.5},
    "bedroom": {"bed": 8, "wardrobe": 2, "pillow": 0.5, "chest of drawers": 0.7, "cradle": 3},
    "kitchen": {"stove": 5, "oven": 5, "refrigerator": 4, "hood": 4, "dishwasher": 4, "sink": 1.4}
    | {"kitchen island": 4, "microwave": 3, "countertop": 1.5, "cabinet": 0.4},
    "living": {"sofa": 3, "fireplace": 3, "coffee table": 2, "armchair": 1, "television": 1},
    "study": {"desk": 2.5, "computer": 1.2, "swivel chair": 1.5, "bookcase": 1.2},
    "dining": {"table": 0.8, "chair": 0.8, "chandelier": 0.3},
}
# A room has one of each of these groups, so none is added where its class shows.
_ONLY_ONE = {
    "bed": ("bed", "bare bed"),
    "sofa": ("lounge", "free lounge"),
    "stove": ("kitchen",),
    "kitchen island": ("island",),
    "sink": ("vanity",),
    **{name: (name,) for name in ("refrigerator", "toilet", "bathtub", "shower", "television")},
    **{name: (name,) for name in ("fireplace", "desk", "stairs")},
}
_NEVER = ("pier", "bare bed", "pool table", "cradle", "apparel", "free lounge")
_SCENERY = IS_MASS | among("plant, rock")
_KEPT_CLEAR, CLEAR_METRES = among("road, water"), 15.0


def kind_of_room(layout: np.ndarray) -> RoomKind:
    shares = np.bincount(layout.ravel(), minlength=CLASS_COUNT) / layout.size
    shown = np.minimum(shares / 0.005, 1)
    scores = {k: sum(w * shown[IDS[name]] for name, w in s.items()) for k, s in _SIGNS.items()}
    kind = max(scores, key=scores.__getitem__)
    return kind if scores[kind] > 1 else "living"


def invent(scene: Scene, seed: int) -> list[SceneObject]:
    """None of it would have shown in the source."""
    rng, kept = np.random.default_rng(seed), dict[int, SceneObject]()
    for one in _scenery(scene, rng) if scene.ceiling is None else _furniture(scene, rng):
        if (one.carrier is None or one.carrier in kept) and not _shows(one.mesh, scene.sight):
            kept[one.id] = one
    return [*kept.values()]


def _shows(mesh: Mesh, sight: Sight) -> bool:
    middles = mesh.vertices[mesh.faces].mean(axis=1)
    points = pinhole.transform(np.vstack([mesh.vertices, middles]), sight.camera_from_scene)
    uvz = pinhole.project(points, sight.intrinsics)
    uvz = uvz[pinhole.in_frame(uvz)]
    return bool((uvz[:, 2] < pinhole.sample_nearest(sight.depth, uvz)).any())


def _furniture(scene: Scene, rng: np.random.Generator) -> Iterator[SceneObject]:
    b, room = Builder(rng, read_shapes()), _room(scene)
    there = {one.name for one in scene.objects if one.size.max() > 0.3}
    had = {group for name in there for group in _ONLY_ONE.get(name, ())} | {*_NEVER}
    if "door" not in there or b.chance(0.3):
        sides = sorted(room.sides, key=lambda side: -side.length * rng.random())
        any(furnishing.hang(b, room, side, "door") for side in sides * 3)
    groups = [(name, odds) for name, odds in ROOM_KINDS[scene.kind] if name not in had]
    furnishing.place_groups(b, room, groups[:2])
    furnishing.fit_windows(b, room, most=1)
    furnishing.place_groups(b, room, groups[2:])
    furnishing.decorate(b, room, scene.kind, most=2, doors=0)
    if not any(one.support == "ceiling" for one in scene.objects):
        x, y = shapely.get_coordinates(room.outline.representative_point())[0]
        if np.hypot(x, y) > STANDING_ROOM:
            with b.at(x, y):
                furniture.ceiling_light(b, room.height)
    first, inside = scene.next_id(), room.outline.buffer(0.05)
    for index, made in enumerate(b.objects):
        pose, size = made.box()
        carrier = None if made.carrier is None else first + made.carrier
        heading = heading_of(np.arctan2(pose[1, 0], pose[0, 0]))
        solid = (pose[:3, 3], size, heading, made.mesh().moved(made.world_from_object))
        one = SceneObject(first + index, made.class_id, *solid, made.support, carrier, "invented")
        if inside.contains(one.footprint()) and pose[2, 3] + size[2] / 2 < room.height + 0.01:
            yield one


def _room(scene: Scene) -> Room:
    """With all that the source shows taken, and space to stand around its camera."""
    room, taken = Room(Polygon(scene.outline), scene.ceiling or 0), [scene.sight.wedge()]
    boxes = [one for one in scene.objects if one.size.max() > 0.15 and one.support != "ceiling"]
    taken += [one.footprint().buffer(0.1, quad_segs=1) for one in boxes]
    room.footprints += [*taken, shapely.Point(0, 0).buffer(STANDING_ROOM)]
    doors = [one for one in boxes if one.name == "door"]
    room.footprints += [one.footprint().buffer(0.6, quad_segs=1) for one in doors]
    for side in room.sides:
        line = shapely.LineString([side.point(0, 0.02), side.point(side.length, 0.02)])
        for part in shapely.intersection(line, taken):
            if len(along := side.own(shapely.get_coordinates(part))[:, 0]):
                side.taken.append((along.min(), along.max(), 0, room.height))
    return room


def _scenery(scene: Scene, rng: np.random.Generator) -> Iterator[SceneObject]:
    """More of what the source shows, about as far away, all around the camera."""
    models = [one for one in scene.objects if _SCENERY[LIKE[one.class_id]] and one.size.max() > 1]
    models = sorted(models, key=lambda one: -one.size.max() / np.linalg.norm(one.centre))[:30]
    view = pinhole.field_of_view(scene.intrinsics[0])
    number, ground = scene.next_id(), [one for one in scene.shell if one.role == "face"]
    for turn in np.linspace(0, 2 * np.pi, round(2 * np.pi / view) + 1)[1:-1]:
        for model in models:
            bearing = turn + rng.uniform(-0.25, 0.25) * view
            centre = pinhole.transform(model.centre, upright_pose((0, 0, 0), bearing))
            size = model.size * rng.uniform(0.75, 1.25, 3)
            centre = np.append(centre[:2] * rng.uniform(0.95, 1.25), size[2] / 2)
            # Built things keep to the street's axes.
            facing = np.radians(model.heading - 90) + round(bearing / (np.pi / 2)) * np.pi / 2
            shapes, plains = forms_of(model.class_id)
            mesh = (pick_shape(shapes, size, rng) or plains[0]).mesh.scaled(size)
            solid = (centre, size, heading_of(facing), mesh.moved(upright_pose(centre, facing)))
            one = SceneObject(number, model.class_id, *solid, "floor", source="invented")
            under = [s.class_id for s in ground[1:] if len(s.mesh.heights_at(*centre[:2]))][-1:]
            gap = one.footprint().distance(shapely.Point(0, 0))
            if gap > max(
                0.3 * np.hypot(*centre[:2]), CLEAR_METRES * _KEPT_CLEAR[LIKE[under]].any()
            ):
                number += 1
                yield one
