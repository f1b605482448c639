"""Single views of generated worlds, with the truth about their camera, walls and objects.

Positions are in metres along the world's axes, from the point on the ground below the camera.
"""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from viewshift.core.geometry.pinhole import Intrinsics, camera_at
from viewshift.core.labels.kinds import IS_SHELL, SUPPORTS
from viewshift.core.labels.vocabulary import IDS
from viewshift.pipeline.scenes.cameras import is_clear, pick_standpoint
from viewshift.pipeline.scenes.landscapes import build_landscape
from viewshift.pipeline.scenes.rendering import draw_faces
from viewshift.pipeline.scenes.stock import read_stock
from viewshift.pipeline.scenes.tours import ROOM_VIEWS, build_world
from viewshift.pipeline.scenes.world import World

SIDE, BEARINGS = 96, 360
WORLDS_PER_SHARD, VIEWS_PER_WORLD, VALIDATION_ONE_IN = 10, 20, 50
LANDSCAPE_SHARE, STREET_SHARE = 0.13, 0.03
MAX_OBJECTS = 255


@dataclass(frozen=True)
class RoomView:
    ids: np.ndarray
    """Rows of the objects' tables."""
    depth: np.ndarray
    classes: np.ndarray
    supports: np.ndarray
    boxes: np.ndarray
    """Each one's centre, size and turn."""
    walls: np.ndarray
    """The distance to a wall at each bearing, furniture aside; 0 outdoors."""
    lens: np.ndarray
    angles: np.ndarray
    """The camera's heading, pitch and roll."""
    heights: np.ndarray
    """Of the camera, and of the ceiling or 0."""

    def to_row(self) -> dict[str, bytes]:
        return {
            name: np.asarray(getattr(self, name), kind).tobytes()
            for name, (kind, _) in _COLUMNS.items()
        }

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "RoomView":
        names = [field.name for field in fields(cls)]
        return cls(*(np.frombuffer(row[n], _COLUMNS[n][0]).reshape(_COLUMNS[n][1]) for n in names))


_COLUMNS: dict[str, tuple[str, tuple[int, ...]]] = {
    "ids": ("u1", (SIDE, SIDE)),
    "depth": ("<f2", (SIDE, SIDE)),
    "boxes": ("<f4", (-1, 7)),
    **dict.fromkeys(("classes", "supports"), ("u1", (-1,))),
    **dict.fromkeys(("walls", "lens", "angles", "heights"), ("<f4", (-1,))),
}


def write_room_views(folder: Path, furniture: Path | None, seed: int, number: int) -> None:
    """One shard."""
    rng, views = np.random.default_rng([seed, ROOM_VIEWS, number]), []
    for _ in range(WORLDS_PER_SHARD):
        if rng.random() < LANDSCAPE_SHARE:
            world = build_landscape(rng, read_stock(furniture))
        else:
            world = build_world(rng, STREET_SHARE, furniture)
        views += views_of(world, rng, VIEWS_PER_WORLD)
    split = folder / ("val" if number % VALIDATION_ONE_IN == 1 else "train")
    split.mkdir(parents=True, exist_ok=True)
    table = pa.Table.from_pylist([view.to_row() for view in views])
    pq.write_table(table, split / f"{number:06d}.parquet", row_group_size=VIEWS_PER_WORLD)


def views_of(world: World, rng: np.random.Generator, count: int) -> list[RoomView]:
    indoors = len(world.lights) > 0
    # Where no face is hit the index is -1, which picks the sky at the end of each table.
    classes = np.array([*(one.class_id for one in world.objects), IDS["sky"]])
    supports = np.array([*(SUPPORTS.index(one.support) for one in world.objects), 0])
    boxes = np.zeros((len(classes), 7))
    for box, (pose, size) in zip(boxes, (one.box() for one in world.objects), strict=False):
        box[:] = [*pose[:3, 3], *size, np.arctan2(pose[1, 0], pose[0, 0])]
    walls = _walls_alone(world, classes)
    ceilings = boxes[classes == IDS["ceiling"]]
    ceiling = ceilings[0, 2] - ceilings[0, 5] / 2 if indoors else 0
    large = boxes[~IS_SHELL[classes] & (boxes[:, 3:6].prod(axis=1) > 0.3) & (supports == 0)]
    face_objects, views = np.append(world.face_objects, len(world.objects)), list[RoomView]()
    for _ in range(30 * count):
        position, angles = _any_camera(world, rng, large[:, :3])
        if not is_clear(world, position[None]):
            continue
        lens = _any_lens(rng)
        canvas = draw_faces(world, lens, camera_at(position, *angles), SIDE, SIDE)
        shown, ids = np.unique(face_objects[canvas.ids], return_inverse=True)
        dull = len({*classes[shown]}) < rng.integers(2, 6 if indoors else 4)
        if dull or len(shown) > MAX_OBJECTS or np.median(canvas.depth) < rng.uniform(0.7, 2):
            continue
        placed = boxes[shown] - [*position[:2], 0, 0, 0, 0, 0]
        about = (classes[shown], supports[shown], placed, _distances(walls, position) * indoors)
        depth, heights = np.minimum(canvas.depth, 3000), np.array([position[2], ceiling])
        views.append(RoomView(ids.reshape(SIDE, SIDE), depth, *about, lens, angles, heights))
        if len(views) == count:
            break
    return views


def _walls_alone(world: World, classes: np.ndarray) -> World:
    walls = world.only(classes[world.face_objects] == IDS["wall"])
    used, faces = np.unique(walls.faces, return_inverse=True)
    return replace(walls, vertices=walls.vertices[used], faces=faces.reshape(-1, 3))


def _distances(walls: World, position: np.ndarray) -> np.ndarray:
    """At bearings from 0, anticlockwise."""
    lens, across = np.array([0.5, 1, 0.5, 0.5]), 1 - (np.arange(128) + 0.5) / 64
    headings = np.arange(4) * np.pi / 2
    rows = [draw_faces(walls, lens, camera_at(position, h), 1, 128).depth[0] for h in headings]
    bearings, found = headings[:, None] + np.arctan(across), np.hypot(across, 1) * rows
    wanted = np.arange(BEARINGS) * 2 * np.pi / BEARINGS
    return np.interp(wanted, bearings.ravel(), np.minimum(found, 30).ravel(), period=2 * np.pi)


def _any_lens(rng: np.random.Generator) -> Intrinsics:
    aspect = rng.choice([16 / 9, 4 / 3, 1.5, 1, 0.75, 0.56], p=[0.2, 0.35, 0.12, 0.2, 0.09, 0.04])
    focal = np.clip(0.7 * rng.lognormal(0, 0.3), 0.3, 2.5) / min(aspect, 1)
    return np.array([focal, focal * aspect, 0.5, 0.5])


def _any_camera(
    world: World, rng: np.random.Generator, sights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Across the room as in a listing's photo, at a piece of furniture, or anywhere."""
    indoors, style = len(world.lights) > 0, rng.random()
    position, heading = pick_standpoint(world, rng)
    position[2] = np.clip(rng.normal(1.42 if indoors else 1.65, 0.19), 0.7, 2)
    pitch = rng.normal(0.1, 0.13) if indoors else rng.normal(-0.06, 0.12)
    if not indoors or style < 0.3:
        # As in a walk through the place, which keeps to open floor and looks any way.
        low, high = world.floors[
            np.argmax(np.prod(world.floors[:, 2:] - world.floors[:, :2], 1))
        ].reshape(2, 2)
        position[:2] = (
            low + (high - low) * rng.beta(2, 2, 2) if rng.random() < 0.6 else position[:2]
        )
        heading, pitch = rng.uniform(-np.pi, np.pi), pitch - 0.08 * indoors
    elif style < 0.72 and len(sights):
        sight, heading = sights[rng.integers(len(sights))], rng.uniform(-np.pi, np.pi)
        beside = sight[:2] - rng.uniform(1.2, 4) * np.array([np.cos(heading), np.sin(heading)])
        if ((world.floors[:, :2] < beside) & (beside < world.floors[:, 2:])).all(axis=1).any():
            position[:2], heading = beside, heading + rng.normal(0, 0.2)
            pitch = rng.normal(0.19, 0.14)
    if rng.random() < 0.15:
        heading = round(heading / (np.pi / 2)) * np.pi / 2 + rng.normal(0, 0.05)
    level, steep = rng.random(2) < (0.18, 0.03)
    pitch = 0 if level else rng.uniform(-0.7, 1.57) if steep else pitch
    return position, np.array([heading, pitch, rng.normal(0, 0.035) * (rng.random() < 0.45)])
