"""Gather, for each frame of a clip, what the other frames say of its depth."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewshift.core.geometry import pinhole
from viewshift.core.geometry.pinhole import relative_pose, turn_degrees
from viewshift.pipeline.annotation.matching import (
    MIN_MATCHES,
    Matches,
    Parallax,
    best_zoom,
    find_corners,
    match,
)
from viewshift.pipeline.sources.clip import Camera, camera_centres

PARTNER_FRAMES, PARTNER_DEGREES = 12, 30
BEST_BASELINE = 0.1
"""As a share of the median depth: enough parallax, and still within reach of the flow."""
SHARING_FRAMES = 3


def typical_inverse_depth(parallax: Parallax) -> float | None:
    """None where too few matches stand clear of their noise."""
    telling = parallax.inverse_depth > 2 * parallax.noise
    if telling.sum() < max(MIN_MATCHES, 0.3 * len(telling)):
        return None
    return float(np.median(parallax.inverse_depth[telling]))


def gather_parallax(
    cameras: Sequence[Camera], greys: Sequence[np.ndarray]
) -> tuple[list[Camera], list[Parallax]]:
    """Each frame's own matches, and its neighbours' moved into it, which averages pose errors.

    The cameras come back with the focal length that the matches were solved with.
    """
    matches = _match_partners(cameras, greys)
    zoom = best_zoom([pair for pairs in matches for pair in pairs])
    cameras = [replace(c, intrinsics=c.intrinsics * [zoom, zoom, 1, 1]) for c in cameras]
    own = [Parallax.joined([pair.parallax(zoom) for pair in pairs]) for pairs in matches]
    telling = [typical_inverse_depth(parallax) is not None for parallax in own]
    gathered = []
    for index, camera in enumerate(cameras):
        nearby = range(max(index - SHARING_FRAMES, 0), min(index + SHARING_FRAMES + 1, len(own)))
        shared = [_moved(own[i], cameras[i], camera) for i in nearby if i != index and telling[i]]
        gathered.append(Parallax.joined([own[index], *shared]))
    return cameras, gathered


def _moved(parallax: Parallax, source: Camera, target: Camera) -> Parallax:
    sure = parallax.inverse_depth > parallax.noise
    inverse_depth = parallax.inverse_depth[sure]
    points = pinhole.rays(parallax.uv[sure], source.intrinsics) / inverse_depth[:, None]
    pose = relative_pose(source.camera_from_world, target.camera_from_world)
    uvz = pinhole.project(pinhole.transform(points, pose), target.intrinsics)
    inside = pinhole.in_frame(uvz)
    z = uvz[inside, 2]
    return Parallax(
        uvz[inside, :2], 1 / z, parallax.noise[sure][inside] / (inverse_depth[inside] * z) ** 2
    )


def _match_partners(cameras: Sequence[Camera], greys: Sequence[np.ndarray]) -> list[list[Matches]]:
    """Each frame with an earlier and a later partner, chosen by baseline."""
    centres = camera_centres(cameras)

    def measure(index: int, typical: float | None) -> tuple[list[Matches], float | None]:
        found, source, corners = [], cameras[index], find_corners(greys[index])
        for side in (-1, 1):
            if (partner := _partner(cameras, centres, index, side, typical)) is not None:
                pose = relative_pose(source.camera_from_world, cameras[partner].camera_from_world)
                lenses = (source.intrinsics, cameras[partner].intrinsics)
                found.append(
                    match(greys[index], corners, greys[partner], lenses, pose, typical or 0)
                )
        return found, typical_inverse_depth(Parallax.joined([pair.parallax() for pair in found]))

    matches, recent, typical = list[list[Matches]](), list[float](), None
    for index in range(len(cameras)):
        if typical and matches[-1] and index < len(cameras) - 1:
            # A frame after one with good matches can do with its neighbours'.
            matches.append([])
            continue
        # The clip's unit is unknown at first: the nearest partners give a rough one.
        guess = float(np.median(recent[-5:])) if recent else measure(index, None)[1]
        found, typical = measure(index, guess or 0.0)
        matches.append(found)
        recent += [typical] if typical else []
    return matches


def _partner(
    cameras: Sequence[Camera], centres: np.ndarray, index: int, side: int, typical: float | None
) -> int | None:
    """With no `typical` inverse depth yet, the next frame; with 0, the farthest in reach."""
    reach = 1 if typical is None else PARTNER_FRAMES
    nearby = [
        i for i in range(index + side, index + side * (reach + 1), side) if 0 <= i < len(cameras)
    ]
    baselines = np.linalg.norm(centres[nearby] - centres[index], axis=1)
    misfit = np.abs(np.log(baselines * typical / BEST_BASELINE + 1e-9)) if typical else -baselines
    for choice in np.argsort(misfit, kind="stable"):
        pose = relative_pose(
            cameras[index].camera_from_world, cameras[nearby[choice]].camera_from_world
        )
        if turn_degrees(pose) < PARTNER_DEGREES:
            return nearby[choice]
    return None
