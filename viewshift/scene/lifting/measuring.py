"""A given depth as evidence: for which way is up, and for how far everything is."""

from dataclasses import replace

import numpy as np

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import unproject
from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.labels.kinds import IS_GROUND
from viewshift.core.labels.vocabulary import IDS
from viewshift.model.room.cues import Stance
from viewshift.scene.lifting.evidence import Evidence

MIN_FLOOR_POINTS, MAX_TILT, MAX_BEND = 150, 0.25, 0.04
MAX_MISJUDGED = 8.0
EXACT, ESTIMATED = 0.015, 0.06
"""The doubt in a sensor's depth, and in a network's."""


def levelled(stance: Stance, layout: np.ndarray, depth: np.ndarray) -> Stance:
    """Turned so that the floor and the ceiling are level, if they show as planes."""
    points, spread = unproject(depth, stance.lens), []
    for mask in (IS_GROUND[layout], layout == IDS["ceiling"]):
        if len(flat := points[mask & (depth > 0)]) >= MIN_FLOOR_POINTS:
            flat = flat[flat[:, 2] <= np.percentile(flat[:, 2], 85)]
            spread.append(flat - flat.mean(axis=0))
    if not spread:
        return stance
    _, extents, axes = np.linalg.svd(np.concatenate(spread), full_matrices=False)
    up = axes[2] * np.sign(agreement := axes[2] @ stance.room_from_camera()[2])
    if abs(agreement) < np.cos(MAX_TILT) or extents[2] > MAX_BEND * extents[1]:
        return stance
    return replace(stance, pitch=-np.arcsin(up[2]), roll=np.arctan2(-up[0], -up[1]))


def with_depth(
    evidence: Evidence, layout: np.ndarray, depth: np.ndarray, doubt: float, in_metres: bool = False
) -> Evidence:
    """`depth` has 0 where it is missing. Unless it is `in_metres`, its unit says nothing."""
    if not (known := (depth > 0) & (layout != IDS["sky"])).any():
        return evidence
    rays = evidence.stance.directions()
    floor = known & IS_GROUND[layout] & (rays[..., 2] < -0.05)
    if floor.sum() >= MIN_FLOOR_POINTS / 3:
        scale = evidence.height / np.median(-rays[..., 2][floor] * depth[floor])
    else:
        scale = np.median(evidence.depth[known] / depth[known])
    if in_metres:
        if not 1 / MAX_MISJUDGED < scale < MAX_MISJUDGED:
            raise InputError(
                f"by that depth the camera is {evidence.height / scale:.2g} m above the floor; "
                "depth must be millimetres in a PNG, or metres in an array"
            )
        evidence, scale = evidence.scaled(1 / scale), 1
    ratio = fill_nearest((scale * depth / evidence.depth).clip(0.05, 20), known)
    depth, walls = evidence.depth * ratio, known & (layout == IDS["wall"])
    # The walls that the network expects were as far out as the depth that it expected.
    wall = evidence.wall * (fill_nearest(ratio, walls) if walls.any() else np.median(ratio))
    return replace(
        evidence,
        depth=depth,
        doubt=np.where(known, doubt, evidence.doubt),
        wall=np.where(walls, depth * np.hypot(rays[..., 0], rays[..., 1]), wall),
        offset=evidence.offset * ratio[..., None],
        size=evidence.size * ratio[..., None] ** 0.7,
        measured=True,
    )
