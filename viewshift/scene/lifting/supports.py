"""Every object stands on, or hangs from, something."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from viewshift.core.geometry.mesh import Mesh
from viewshift.core.geometry.pinhole import invert, transform
from viewshift.core.labels.kinds import IS_FLAT, IS_GROUND, Support
from viewshift.scene.record import SceneObject

TOUCHING, MOST_SUNK = 0.03, 0.3
MAX_SLIDE = 0.3
"""How far an object may slide along the line of sight to meet its support, as a log."""
_SCALES = np.exp(sorted(np.linspace(-MAX_SLIDE, MAX_SLIDE, 15), key=abs))


@dataclass(frozen=True)
class Enclosure:
    outline: np.ndarray
    """Anticlockwise corners; none outdoors."""
    ceiling: float | None

    def hits(self, rays: np.ndarray) -> np.ndarray:
        """For each ray from the origin and each wall, how far along it they meet, or infinity."""
        start, run = self.outline, np.roll(self.outline, -1, axis=0) - self.outline
        with np.errstate(divide="ignore", invalid="ignore"):
            facing = rays[:, :1] * run[:, 1] - rays[:, 1:2] * run[:, 0]
            far = (start[:, 0] * run[:, 1] - start[:, 1] * run[:, 0]) / facing
            along = (start[:, 0] * rays[:, 1:2] - start[:, 1] * rays[:, :1]) / facing
        return np.where((facing > 0) & (far > 0) & (along >= 0) & (along <= 1), far, np.inf)

    @cached_property
    def distances(self) -> np.ndarray:
        """To the wall at each degree of bearing, from behind."""
        bearings = np.radians(np.arange(360) - 179.5)
        return self.hits(np.column_stack([np.cos(bearings), np.sin(bearings)])).min(1, initial=1e9)

    def wall_behind(self, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A corner of the wall that most of the rays meet, and its normal into the room."""
        wall = np.bincount(self.hits(rays).argmin(axis=1)).argmax()
        start, end = self.outline.take([wall, wall + 1], axis=0, mode="wrap")
        return start, (end - start)[::-1] * [-1, 1] / np.linalg.norm(end - start)


def gap_between(first: SceneObject, second: SceneObject) -> float:
    """The widest gap between their boxes along any of their axes; below 0 if they overlap."""
    axes = np.hstack([first.scene_from_box[:3, :3], second.scene_from_box[:3, :2]])
    a, b = first.corners() @ axes, second.corners() @ axes
    return float(np.maximum(a.min(axis=0) - b.max(axis=0), b.min(axis=0) - a.max(axis=0)).max())


def settled(
    one: SceneObject,
    others: Sequence[SceneObject],
    enclosure: Enclosure,
    camera: np.ndarray,
    shown_on: int = 0,
) -> SceneObject:
    """On whatever is beneath it; else against the support that is nearest along its ray.

    `shown_on` is the id of the object that lies under it in the source.
    """
    bottom = one.centre[2] - one.size[2] / 2
    top, carrier = surface_under(one, others)
    if carrier and bottom - top < max(0.15, one.size[2] / 2):
        # A standard lamp's top fits a table lamp's pixels too, with its pole through the table.
        one = (
            cropped(one, top, np.inf)
            if top - bottom > MOST_SUNK
            else _stretched(one, min(top, bottom))
        )
        return replace(one, support="object", carrier=carrier)
    for other in (other for other in _near(one, others) if other.id == shown_on):
        for scale in _SCALES:
            if gap_between(slid := _slid(one, camera, scale), other) < TOUCHING:
                return replace(slid, support="object", carrier=shown_on)
    larger = [other for other in _near(one, others) if other.size.prod() > one.size.prod()]
    gap, touched = min(((gap_between(one, o), o.id) for o in larger), default=(np.inf, 0))
    if bottom > TOUCHING and gap < TOUCHING:
        return replace(one, support="object", carrier=touched)
    for scale, support in sorted(_slides(one, enclosure, camera), key=lambda s: abs(np.log(s[0]))):
        if abs(np.log(scale)) < MAX_SLIDE:
            return replace(_slid(one, camera, scale), support=support, carrier=None)
    support = "object" if carrier else "floor"
    return replace(_stretched(one, top), support=support, carrier=carrier or None)


def _slid(one: SceneObject, camera: np.ndarray, scale: float) -> SceneObject:
    """Along the line of sight, which the source cannot tell."""
    return replace(one.moved(camera, np.zeros(3), scale), undo=one.undo)


def _near(one: SceneObject, others: Sequence[SceneObject]) -> list[SceneObject]:
    """Those that could bear it. Nothing stands on a picture or a curtain."""
    reach = one.size[2] + MAX_SLIDE * np.linalg.norm(one.centre)
    solid = (o for o in others if not IS_FLAT[o.class_id] or IS_GROUND[o.class_id])
    return [o for o in solid if math.dist(o.centre, one.centre) < o.size.sum() + reach]


def surface_under(one: SceneObject, others: Sequence[SceneObject]) -> tuple[float, int]:
    """The height and the id of the highest object beneath it; zeros for the floor."""
    return max([(0.0, 0), *((_top_under(one, other), other.id) for other in _near(one, others))])


def _top_under(one: SceneObject, other: SceneObject) -> float:
    """The height of the other's surface beneath its centre, or -1."""
    x, y, _ = transform(one.centre, invert(other.scene_from_box))
    if abs(x) > other.size[0] / 2 or abs(y) > other.size[1] / 2:
        return -1
    heights = other.mesh.heights_at(*one.centre[:2])
    return float(heights[heights < one.centre[2]].max(initial=-1))


def _slides(
    one: SceneObject, enclosure: Enclosure, camera: np.ndarray
) -> list[tuple[float, Support]]:
    """The scales about the camera at which it would touch the shell."""
    corners = one.corners() - camera
    low, high = corners[:, 2].min(), corners[:, 2].max()
    slides: list[tuple[float, Support]] = [(-camera[2] / low, "floor")] if low < 0 else []
    if enclosure.ceiling is not None:
        slides.append((float(enclosure.hits(corners).min()), "wall"))
        slides += [((enclosure.ceiling - camera[2]) / high, "ceiling")] if high > 0 else []
    return slides


def cropped(one: SceneObject, low: float, high: float) -> SceneObject:
    """Without what lies beyond these heights."""
    bottom, top = max(one.bottom, low), min(one.top, high)
    if top <= bottom or (bottom, top) == (one.bottom, one.top):
        return one
    mesh = Mesh(
        one.mesh.vertices.clip([-np.inf, -np.inf, low], [np.inf, np.inf, high]), one.mesh.faces
    )
    centre, size = (
        np.append(one.centre[:2], (bottom + top) / 2),
        np.append(one.size[:2], top - bottom),
    )
    return replace(one, centre=centre, size=size, mesh=mesh)


def _stretched(one: SceneObject, bottom: float) -> SceneObject:
    """With its top where it was."""
    top = max(one.centre[2] + one.size[2] / 2, bottom + 0.01)
    change = np.diag([1, 1, (top - bottom) / one.size[2], 1])
    change[2, 3] = (top + bottom) / 2 - change[2, 2] * one.centre[2]
    size = one.size * change.diagonal()[:3]
    return replace(
        one, centre=transform(one.centre, change), size=size, mesh=one.mesh.moved(change)
    )
