"""A generated property as triangles, and the builder that furniture is described to.

The world is in metres, with z up. A piece of furniture is described in its own frame: x to its
side, y from its back to its front, z up from the floor.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from scipy.spatial import ConvexHull

from viewshift.core.geometry.pinhole import Pose, invert, make_pose, transform
from viewshift.core.labels.vocabulary import IDS, IS_STUFF
from viewshift.pipeline.scenes.materials import Material, pick_material

Span = tuple[float, float]
Triple = tuple[float, float, float]


@dataclass(frozen=True)
class WorldObject:
    class_id: int
    world_from_object: Pose


@dataclass(frozen=True)
class World:
    vertices: np.ndarray
    faces: np.ndarray
    face_objects: np.ndarray
    """Indices into `objects`; an object's instance id is its index plus one."""
    face_materials: np.ndarray
    face_parts: np.ndarray
    """Indices into `solids`. Every part is convex."""
    objects: list[WorldObject]
    materials: list[Material]
    solids: np.ndarray
    """For each part, the lowest and highest corner of its bounds: where a camera cannot be."""
    lights: np.ndarray
    """Ceiling lights; outdoors there are none, and the sun shines."""
    floors: np.ndarray
    """Rectangles (x0, y0, x1, y1) in which a tour may start."""

    def only(self, faces: np.ndarray) -> "World":
        """With these faces alone."""
        names = ("faces", "face_objects", "face_materials", "face_parts")
        return replace(self, **{name: getattr(self, name)[faces] for name in names})

    def box_of(self, index: int) -> tuple[Pose, np.ndarray]:
        """An object's tight box in its own axes: the pose of its centre, and its size."""
        frame = self.objects[index].world_from_object
        local = transform(
            self.vertices[self.faces[self.face_objects == index].ravel()], invert(frame)
        )
        low, high = local.min(0), local.max(0)
        return frame @ make_pose(np.eye(3), (low + high) / 2), high - low


@dataclass
class Builder:
    rng: np.random.Generator
    lights: list[np.ndarray] = field(default_factory=list)
    floors: list[tuple[float, float, float, float]] = field(default_factory=list)
    _frame: Pose = field(default_factory=lambda: np.eye(4))
    _objects: list[WorldObject] = field(default_factory=list)
    _stuff: dict[int, int] = field(default_factory=dict)
    _materials: list[Material] = field(default_factory=list)
    _parts: list[tuple[np.ndarray, np.ndarray, int, int]] = field(default_factory=list)
    _object: int = -1

    def between(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    @contextmanager
    def at(self, x: float = 0, y: float = 0, z: float = 0, turn: float = 0) -> Iterator[None]:
        """Describe parts in a frame moved, and turned about z, from the current one."""
        outer, cos, sin = self._frame, np.cos(turn), np.sin(turn)
        rotation = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        self._frame = outer @ make_pose(rotation, np.array([x, y, z]))
        yield
        self._frame = outer

    def begin(self, name: str, finish: str | None = None) -> None:
        """The parts that follow belong to a new object, or to the one object of a stuff class."""
        class_id = IDS[name]
        self._object = self._stuff.get(class_id, len(self._objects))
        if self._object == len(self._objects):
            self._objects.append(WorldObject(class_id, self._frame))
        if IS_STUFF[class_id]:
            self._stuff[class_id] = self._object
        self.finish(finish or name)

    def finish(self, name: str) -> None:
        self._materials.append(pick_material(name, self.rng))

    def box(self, x: Span, y: Span, z: Span) -> None:
        corners, faces = _unit_shape("box")
        low, high = np.sort([x, y, z], axis=1).T
        self._add(low + corners * (high - low), faces)

    def cone(self, x: float, y: float, z: Span, radii: Span) -> None:
        """Upright, with a radius at the bottom and one at the top."""
        points, faces = _unit_shape("cylinder")
        top = points[:, 2:] > 0
        across = points[:, :2] * np.where(top, radii[1], radii[0]) + [x, y]
        self._add(np.hstack([across, np.where(top, z[1], z[0])]), faces)

    def ball(self, centre: Triple, radii: Triple) -> None:
        points, faces = _unit_shape("ball")
        self._add(points * radii + centre, faces)

    def padded(self, x: Span, y: Span, z: Span) -> None:
        """A box with bevelled edges, for upholstery."""
        low, high = np.sort([x, y, z], axis=1).T
        points, faces = _unit_shape("bevelled")
        bevel = min(0.06, 0.3 * (high - low).min())
        inset = bevel * (np.abs(points) < 1)
        self._add((low + high) / 2 + np.sign(points) * ((high - low) / 2 - inset), faces)

    def hull(self, points: list[Triple]) -> None:
        self._add(*_convex(np.array(points)))

    def _add(self, points: np.ndarray, faces: np.ndarray) -> None:
        placed = transform(points, self._frame)
        self._parts.append((placed, faces, self._object, len(self._materials) - 1))

    def build(self) -> World:
        points, faces, objects, materials = zip(*self._parts, strict=True)
        offsets = np.cumsum([0, *map(len, points)])
        counts = [len(part) for part in faces]
        return World(
            vertices=np.concatenate(points),
            faces=np.concatenate([f + o for f, o in zip(faces, offsets, strict=False)], dtype="i4"),
            face_objects=np.repeat(objects, counts),
            face_materials=np.repeat(materials, counts),
            face_parts=np.repeat(np.arange(len(counts)), counts),
            objects=self._objects,
            materials=self._materials,
            solids=np.array([(part.min(0), part.max(0)) for part in points]),
            lights=np.array(self.lights).reshape(-1, 3),
            floors=np.array(self.floors),
        )


def _convex(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hull's faces, all wound so that the rasteriser shows them from outside."""
    hull = ConvexHull(points)
    a, b, c = points[hull.simplices].transpose(1, 0, 2)
    outward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(1) > 0
    return points, np.where(outward[:, None], hull.simplices[:, ::-1], hull.simplices)


@cache
def _unit_shape(kind: str) -> tuple[np.ndarray, np.ndarray]:
    cube = np.array(list(np.ndindex(2, 2, 2)), dtype=float)
    if kind == "box":
        return _convex(cube)
    if kind == "bevelled":
        return _convex(np.concatenate([(2 * cube - 1) * (0.8 + 0.2 * a) for a in np.eye(3)]))
    if kind == "cylinder":
        angles = np.arange(12) * np.pi / 6
        return _convex(np.array([(np.cos(a), np.sin(a), z) for a in angles for z in (0, 1)]))
    heights, angles = np.linspace(-1, 1, 32), np.arange(32) * np.pi * (3 - np.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return _convex(np.stack([radii * np.cos(angles), radii * np.sin(angles), heights], axis=1))
