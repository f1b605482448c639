"""Generated rooms with their true factored scenes."""

from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from viewshift.apps.factored.records import (
    MIN_AREA,
    SCHEMA,
    VOXELS,
    FactoredScene,
    Things,
    to_row,
)
from viewshift.core.geometry.pinhole import invert, transform
from viewshift.core.labels.regions import describe_objects
from viewshift.core.labels.vocabulary import IS_STUFF
from viewshift.pipeline.scenes.cameras import pick_lens, pick_walk
from viewshift.pipeline.scenes.rendering import Shader, look
from viewshift.pipeline.scenes.rooms import build_home
from viewshift.pipeline.scenes.tours import FACTORED
from viewshift.pipeline.scenes.world import World

VIEWS_PER_HOME, HEIGHT, WIDTH = 8, 144, 256
MIN_SIZE = 0.02


def voxelise(world: World, index: int) -> np.ndarray:
    """A voxel is full if a part reaches it, so that thin legs and shelves survive."""
    world_from_box, size = world.objects[index].box()
    own, voxels = world.face_objects == index, np.zeros([VOXELS] * 3, bool)
    corners = transform(world.vertices[world.faces[own]], invert(world_from_box))
    corners = ((corners / np.maximum(size, 1e-6) + 0.5) * VOXELS).astype(np.float32)
    for part in np.unique(world.face_parts[own]):
        faces = corners[world.face_parts[own] == part]
        low = np.floor(faces.min(axis=(0, 1)) + 0.25).clip(0, VOXELS - 1).astype(int)
        high = np.maximum(np.ceil(faces.max(axis=(0, 1)) - 0.25).astype(int), low + 1).clip(
            max=VOXELS
        )
        normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
        limits = (normals * faces[:, 0]).sum(axis=1) + 0.5 * np.abs(normals).max(axis=1) + 1e-4
        # Faces along the axes say nothing that the bounds have not.
        slanted = np.abs(normals).max(axis=1) < 0.9999 * np.linalg.norm(normals, axis=1)
        x, y, z = (np.arange(a, b, dtype=np.float32) + 0.5 for a, b in zip(low, high, strict=True))
        inside = np.ones(high - low, bool)
        for (a, b, c), limit in zip(normals[slanted], limits[slanted], strict=True):
            inside &= (a * x[:, None] + b * y)[..., None] <= limit - c * z
        voxels[tuple(map(slice, low, high))] |= inside
    return voxels


def write_home(folder: Path, seed: int, number: int) -> None:
    """One home in twenty is for validation, and one for testing."""
    rng = np.random.default_rng([seed, FACTORED, number])
    world, rows = build_home(rng), []
    is_stuff = IS_STUFF[[thing.class_id for thing in world.objects]]
    shader, empty = Shader(world), world.only(is_stuff[world.face_objects])
    shape_of, box_of = cache(partial(voxelise, world)), cache(lambda i: world.objects[i].box())
    for _ in range(VIEWS_PER_HOME):
        lens = pick_lens(rng, rng.choice([16 / 9, 4 / 3], p=[0.7, 0.3]), rng.random() < 0.3)
        lens[:2] *= rng.uniform(1, 1.6) if rng.random() < 0.25 else 1
        pose = pick_walk(world, rng, lens, np.arange(2.0), wide=False)[1]
        view = look(world, lens, pose, HEIGHT, WIDTH)
        ids, classes, boxes = describe_objects(view.instances, view.labels)
        kept = ~IS_STUFF[classes] & (
            np.bincount(view.instances.ravel())[ids] >= MIN_AREA * HEIGHT * WIDTH
        )
        placed = np.reshape([pose @ box_of(i - 1)[0] for i in ids[kept]], (-1, 4, 4))
        sizes = np.maximum(np.reshape([box_of(i - 1)[1] for i in ids[kept]], (-1, 3)), MIN_SIZE)
        voxels = np.array([shape_of(i - 1) for i in ids[kept]], bool)
        things = Things(
            classes[kept], boxes[kept], sizes, placed[:, :3, :3], placed[:, :3, 3], voxels
        )
        room = look(empty, lens, pose, HEIGHT // 2, WIDTH // 2).depth
        rows.append(to_row(shader.picture(view), FactoredScene(lens, view.labels, room, things)))
    split = folder / {1: "val", 2: "test"}.get(number % 20, "train")
    split.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), split / f"home{number:06d}.parquet")
