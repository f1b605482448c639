"""A generated property as triangles, and the builder that furniture is described to.

The world is in metres, with z up. A piece of furniture is described in its own frame: x to its
side, y from its back to its front, z up from what it stands on.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from viewshift.core.geometry.mesh import Mesh, joined, upright_pose
from viewshift.core.geometry.pinhole import Pose, invert, make_pose, transform
from viewshift.core.geometry.solids import convex, plain
from viewshift.core.labels.kinds import Support
from viewshift.core.labels.vocabulary import IDS
from viewshift.pipeline.scenes.materials import Material, pick_material
from viewshift.pipeline.scenes.stock import Stock, pick_shape

Span = tuple[float, float]
Triple = tuple[float, float, float]
STOCKED_SHARE = 0.7


@dataclass
class WorldObject:
    class_id: int
    world_from_object: Pose
    support: Support
    carrier: int | None = None
    """The index of the object that it stands on."""
    parts: list[tuple[Mesh, int]] = field(default_factory=list)
    """In its own frame, each with the index of its material."""

    def mesh(self) -> Mesh:
        return joined([part for part, _ in self.parts])

    def box(self) -> tuple[Pose, np.ndarray]:
        """Its tight box in its own axes: the pose of the centre, and the size."""
        low, high = self.mesh().bounds()
        return self.world_from_object @ make_pose(np.eye(3), (low + high) / 2), high - low


@dataclass(frozen=True)
class World:
    vertices: np.ndarray
    faces: np.ndarray
    face_objects: np.ndarray
    """Indices into `objects`; a thing's instance id is its index plus one."""
    face_materials: np.ndarray
    face_parts: np.ndarray
    """Indices into `solids`. Every part is convex, unless it is a mesh from the stock."""
    objects: list[WorldObject]
    materials: list[Material]
    solids: np.ndarray
    """For each part, the lowest and highest corner of its bounds: where a camera cannot be."""
    lights: np.ndarray
    """Ceiling lights; outdoors there are none, and the sun shines."""
    floors: np.ndarray
    """Rectangles (x0, y0, x1, y1) in which a tour may start."""
    closed: bool
    """Whether all its parts are known to be closed, so that no back face can show."""

    def only(self, faces: np.ndarray) -> "World":
        """With these faces alone."""
        names = ("faces", "face_objects", "face_materials", "face_parts")
        return replace(self, **{name: getattr(self, name)[faces] for name in names})


@dataclass
class Builder:
    rng: np.random.Generator
    stock: Stock = field(default_factory=dict)
    lights: list[np.ndarray] = field(default_factory=list)
    floors: list[tuple[float, float, float, float]] = field(default_factory=list)
    objects: list[WorldObject] = field(default_factory=list)
    _frame: Pose = field(default_factory=lambda: np.eye(4))
    _carrier: int | None = None
    _materials: list[Material] = field(default_factory=list)

    def between(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    @contextmanager
    def at(self, x: float = 0, y: float = 0, z: float = 0, turn: float = 0) -> Iterator[None]:
        """Describe objects in a frame moved, and turned about z, from the current one."""
        outer, self._frame = self._frame, self._frame @ upright_pose((x, y, z), turn)
        yield
        self._frame = outer

    @contextmanager
    def on(self, carrier: int, x: float, y: float, z: float, turn: float = 0) -> Iterator[None]:
        """As `at`, for objects that stand on another. They settle on its surface near this z."""
        inner = invert(self.objects[carrier].world_from_object) @ self._frame
        there_x, there_y, there_z = transform(np.array([x, y, z]), inner)
        heights = self.objects[carrier].mesh().heights_at(there_x, there_y)
        if len(below := heights[heights < there_z + 0.2]):
            z += below.max() - there_z
        outer, self._carrier = self._carrier, carrier
        with self.at(x, y, z, turn):
            yield
        self._carrier = outer

    def begin(self, name: str, finish: str | None = None, support: Support | None = None) -> int:
        """The parts that follow belong to a new object. Returns its index."""
        carrier = None if support else self._carrier
        support = support or ("floor" if carrier is None else "object")
        self.objects.append(WorldObject(IDS[name], self._frame, support, carrier))
        self.finish(finish or name)
        return len(self.objects) - 1

    def finish(self, name: str) -> None:
        self._materials.append(pick_material(name, self.rng))

    def swap(self) -> bool:
        """Perhaps replace the last object's parts by a mesh of its class, in the same box."""
        last = self.objects[-1]
        if last.class_id not in self.stock or not self.chance(STOCKED_SHARE):
            return False
        low, high = last.mesh().bounds()
        if (shape := pick_shape(self.stock[last.class_id], high - low, self.rng)) is None:
            return False
        size, bottom = high - low, np.append((low + high)[:2] / 2, low[2])
        if last.support == "floor":
            size[2] = np.sqrt(size[2] * shape.size[2])
        mesh = shape.mesh.scaled(size).moved(upright_pose(bottom + size * [0, 0, 0.5], 0))
        last.parts = [(mesh, last.parts[0][1])]
        return True

    def box(self, x: Span, y: Span, z: Span) -> None:
        low, high = np.sort([x, y, z], axis=1).T
        self.add(Mesh(low + (plain("box").vertices + 1) / 2 * (high - low), plain("box").faces))

    def cone(self, x: float, y: float, z: Span, radii: Span) -> None:
        """Upright, with a radius at the bottom and one at the top."""
        unit = plain("cylinder")
        top = unit.vertices[:, 2:] > 0
        across = unit.vertices[:, :2] * np.where(top, radii[1], radii[0]) + [x, y]
        self.add(Mesh(np.hstack([across, np.where(top, z[1], z[0])]), unit.faces))

    def ball(self, centre: Triple, radii: Triple) -> None:
        self.add(Mesh(plain("ball").vertices * radii + centre, plain("ball").faces))

    def padded(self, x: Span, y: Span, z: Span) -> None:
        """A box with bevelled edges, for upholstery."""
        (low, high), unit = np.sort([x, y, z], axis=1).T, plain("bevelled")
        inset = min(0.06, 0.3 * (high - low).min()) * (np.abs(unit.vertices) < 1)
        corners = (low + high) / 2 + np.sign(unit.vertices) * ((high - low) / 2 - inset)
        self.add(Mesh(corners, unit.faces))

    def hull(self, points: list[Triple]) -> None:
        self.add(convex(np.array(points)))

    def add(self, mesh: Mesh) -> None:
        last = self.objects[-1]
        if last.world_from_object is not self._frame:
            mesh = mesh.moved(invert(last.world_from_object) @ self._frame)
        last.parts.append((mesh, len(self._materials) - 1))

    def build(self) -> World:
        parts, objects, materials = zip(
            *(
                (part.moved(one.world_from_object), index, material)
                for index, one in enumerate(self.objects)
                for part, material in one.parts
            ),
            strict=True,
        )
        whole, counts = joined(parts), [len(part.faces) for part in parts]
        return World(
            vertices=whole.vertices,
            faces=whole.faces,
            face_objects=np.repeat(objects, counts),
            face_materials=np.repeat(materials, counts),
            face_parts=np.repeat(np.arange(len(counts)), counts),
            objects=self.objects,
            materials=self._materials,
            solids=np.array([part.bounds() for part in parts]),
            lights=np.array(self.lights).reshape(-1, 3),
            floors=np.array(self.floors),
            closed=not self.stock,
        )
