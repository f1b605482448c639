"""Pairs straight from generated worlds, with no pictures and no perception.

These are far cheaper than tours, and far more varied in lens and move. The packaged weights are
trained on them.
"""

from itertools import permutations
from pathlib import Path

import numpy as np

from viewshift.core.geometry.pinhole import Intrinsics, Pose, camera_at
from viewshift.pipeline.annotation.tables import DepthView, Objects
from viewshift.pipeline.pairs.building import AnnotatedFrame, overlap, pair_row
from viewshift.pipeline.pairs.config import PairsConfig
from viewshift.pipeline.pairs.shards import write_shard
from viewshift.pipeline.scenes.cameras import is_clear, pick_standpoint
from viewshift.pipeline.scenes.rendering import look
from viewshift.pipeline.scenes.tours import LAYOUT_PAIRS, build_world
from viewshift.pipeline.scenes.world import World
from viewshift.pipeline.sources.clip import Camera

SIZE, STANDPOINTS, VIEWS_PER_STANDPOINT = 128, 5, 3
OUTDOOR_SHARE, MIN_OVERLAP, VALIDATION_ONE_IN = 0.12, 0.2, 50


def write_layout_pairs(folder: Path, seed: int, number: int, furniture: Path | None = None) -> None:
    """One shard, from one world."""
    rng = np.random.default_rng([seed, LAYOUT_PAIRS, number])
    world, name, rows = build_world(rng, OUTDOOR_SHARE, furniture), f"world{number:06d}", []
    for standpoint in range(STANDPOINTS):
        lens = _any_lens(rng)
        frames = [
            true_frame(world, Camera(standpoint * VIEWS_PER_STANDPOINT + index, 0, lens, pose))
            for index, pose in enumerate(_nearby_cameras(world, rng, lens))
        ]
        for source, target in permutations(frames, 2):
            if (shared := overlap(source.view, target.view)) >= MIN_OVERLAP:
                rows.append(pair_row(name, name, source, target, shared))
    split = folder / ("val" if number % VALIDATION_ONE_IN == 1 else "train")
    split.mkdir(parents=True, exist_ok=True)
    write_shard(split / f"{name}.parquet", rows, {"segmenter": "given", "depth_net": "given"})


def _any_lens(rng: np.random.Generator) -> Intrinsics:
    aspect = rng.choice(
        [16 / 9, 4 / 3, 1, np.exp(rng.uniform(-0.6, 0.9))], p=[0.35, 0.15, 0.3, 0.2]
    )
    focal = rng.normal(0.5, 0.04) if rng.random() < 0.6 else np.exp(rng.uniform(-1.1, 0.2))
    return np.array([focal, focal * aspect, 0.5, 0.5]) / [min(aspect, 1), min(aspect, 1), 1, 1]


def _nearby_cameras(world: World, rng: np.random.Generator, lens: Intrinsics) -> list[Pose]:
    indoors = len(world.lights) > 0
    while True:
        start, heading = pick_standpoint(world, rng)
        heading += rng.uniform(-np.pi, np.pi) if rng.random() < 0.4 else 0
        start[2] += rng.normal(0, 0.12)
        unsteady = float(rng.random() < 0.7)
        pitch = rng.normal(0.1 if indoors else -0.04, 0.11) * unsteady
        turns = rng.normal(0, rng.uniform(0.03, 0.3) / (2 * lens[0]), VIEWS_PER_STANDPOINT)
        reach = rng.uniform(0.03, 0.5) * (1 if indoors else 4)
        ahead, aside, up = rng.normal(
            0, [reach, reach * rng.random(), 0.15 * reach * unsteady], (len(turns), 3)
        ).T
        cos, sin = np.cos(heading), np.sin(heading)
        positions = start + np.stack([ahead * cos - aside * sin, ahead * sin + aside * cos, up], 1)
        if not is_clear(world, positions):
            continue
        pitches, rolls = rng.normal(0, [[0.04], [0.015]], (2, len(turns))) * unsteady
        poses = list(map(camera_at, positions, heading + turns, pitch + pitches, rolls))
        glances = (look(world, lens, pose, 12, 12) for pose in poses)
        if all(
            np.median(view.depth) > 0.8
            and len(np.unique(view.labels)) >= 3
            and not (indoors and (view.faces < 0).any())
            for view in glances
        ):
            return poses


def true_frame(world: World, camera: Camera) -> AnnotatedFrame:
    view = look(world, camera.intrinsics, camera.camera_from_world, SIZE, SIZE)
    median = float(np.median(view.depth))
    depth = DepthView(camera, view.depth / median, median, "given")
    return AnnotatedFrame(
        Objects(view.labels, view.instances), depth, None, PairsConfig().order_margin
    )
