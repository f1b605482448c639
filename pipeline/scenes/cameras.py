"""Lenses and walks like those of RealEstate10K: median fx 0.495, and about 5.5 degrees a second."""

import numpy as np

from viewshift.core.geometry.pinhole import Intrinsics, Pose, camera_at
from viewshift.pipeline.scenes.rendering import look
from viewshift.pipeline.scenes.world import World

CLEARANCE = np.array([0.22, 0.22, 0.35])


def pick_lens(rng: np.random.Generator, aspect: float, wide: bool) -> Intrinsics:
    fx = rng.uniform(0.34, 0.55) if wide else np.clip(0.495 * rng.lognormal(0, 0.12), 0.4, 0.8)
    return np.array([fx, fx * aspect, 0.5, 0.5])


def is_clear(world: World, positions: np.ndarray) -> bool:
    """Whether all these camera positions are away from walls and furniture."""
    low, high = world.solids[:, 0] - CLEARANCE, world.solids[:, 1] + CLEARANCE
    return not ((positions[:, None] > low) & (positions[:, None] < high)).all(axis=2).any()


def pick_standpoint(world: World, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """A position near the edge of a room, and a heading across it; outdoors, towards a house."""
    areas = np.prod(world.floors[:, 2:] - world.floors[:, :2], axis=1)
    low, high = world.floors[rng.choice(len(areas), p=areas / areas.sum())].reshape(2, 2)
    place = low + 0.3 + (high - low - 0.6) * rng.beta(0.6, 0.6, 2)
    x, y = ((low + high) / 2 if len(world.lights) else np.zeros(2)) - place
    return np.append(place, rng.uniform(1.2, 1.7)), np.arctan2(y, x) + rng.normal(0, 0.4)


def pick_walk(
    world: World, rng: np.random.Generator, lens: Intrinsics, seconds: np.ndarray, wide: bool
) -> list[Pose]:
    """A smooth walk that hits nothing and does not end up facing a bare wall."""
    pace = 2.0 if wide else 1.0
    for attempt in range(1000):
        start, heading = pick_standpoint(world, rng)
        # A long or cramped tour slows down until it fits.
        time = seconds * pace * 0.97 ** max(attempt - 20, 0)
        speed = 0.42 * rng.lognormal(0, 0.4) * (1 if len(world.lights) else 2.5)
        drift = rng.normal(0, 0.6) if rng.random() < 0.65 else rng.uniform(-np.pi, np.pi)
        turn_rate = np.radians(6.5) * rng.lognormal(0, 0.55) * rng.choice([-1, 1])
        headings = heading + turn_rate * (time - time[-1] / 2) + _sway(rng, time, 0.03)
        steps = np.diff(time, prepend=0)[:, None] * speed
        directions = np.stack([np.cos(headings + drift), np.sin(headings + drift), 0 * time], 1)
        positions = start + np.cumsum(steps * directions, axis=0)
        positions[:, 2] += _sway(rng, time, 0.03)
        between = np.linspace(positions[:-1], positions[1:], 4).reshape(-1, 3)
        if not is_clear(world, np.vstack([positions, between])):
            continue
        tilt = rng.normal(0.1, 0.07) if len(world.lights) else rng.normal(-0.06, 0.06)
        pitches, rolls = tilt + _sway(rng, time, 0.02), _sway(rng, time, 0.01)
        poses = list(map(camera_at, positions, headings, pitches, rolls))
        if all(_is_worth_seeing(world, lens, pose) for pose in (poses[0], poses[-1])):
            return poses
    raise RuntimeError("no camera fits in this world")


def _sway(rng: np.random.Generator, time: np.ndarray, size: float) -> np.ndarray:
    return rng.normal(0, size) * np.sin(time * rng.uniform(0.8, 2) + rng.uniform(0, 2 * np.pi))


def _is_worth_seeing(world: World, lens: Intrinsics, pose: Pose) -> bool:
    view = look(world, lens, pose, 18, 32)
    outside = len(world.lights) and (view.faces < 0).any()
    return not outside and np.median(view.depth) > 1.6 and len(np.unique(view.labels)) >= 6
