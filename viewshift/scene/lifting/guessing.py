"""Where each object is expected, on its support, before a shape is fitted to it."""

from dataclasses import replace

import numpy as np

from viewshift.core.labels.kinds import IS_FLAT, IS_GROUND, IS_MASS, SUPPORTS, Support, among
from viewshift.core.labels.vocabulary import IDS
from viewshift.scene.lifting.fitting import Guess
from viewshift.scene.lifting.maps import Maps

OFF_THE_WALL, SLIVER = 0.7, 30
"""What is nearer than this share of the way to the wall behind it does not hang there, unless
it is flat and has too few votes to say."""
MOST_UNSEEN = 3.0
"""An object is at most so many times as large as what shows of it: a sliver may be a mislabel."""
RUG_HEIGHT = 0.012
_LAYERS = {IDS["blind"]: 0.05, IDS["curtain"]: 0.11}
FLAT_DEPTH, STEM = 0.025, 5
_POTTED, _POTS = among("plant, flower"), among("pot, vase")


def first_guess(maps: Maps, piece: int) -> Guess:
    own, evidence, class_id = maps.coarse == piece, maps.evidence, int(maps.classes[piece])
    centre, size = _box(maps, own)
    odds = evidence.turn[own].mean(axis=0)
    turns = [(2 * np.pi * i / len(odds), odds[i]) for i in np.argsort(-odds) if odds[i] > 0.04]
    support: Support = SUPPORTS[int(evidence.support[own].mean(axis=0).argmax())]
    if _POTTED[class_id] and _POTS[maps.classes[maps.coarse[just_under(maps, piece)]]].any():
        support = "object"
    doubt = evidence.size_doubt[own].mean(axis=0)
    guess = Guess(class_id, support, centre, size, doubt, turns)
    if IS_GROUND[class_id]:
        return _laid(maps, own, guess) or replace(guess, support="object")
    if maps.enclosure.ceiling is None:
        support = "floor" if support == "floor" or IS_MASS[class_id] else "object"
    elif support == "wall" or IS_FLAT[class_id]:
        if hung := _hung(maps, own, guess):
            return hung
        support = "floor" if guess.centre[2] - size[2] / 2 < 0.3 else "object"
    return _standing(maps, replace(_before_its_foot(maps, piece, guess), support=support))


def _box(maps: Maps, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centre and size that its pixels vote for, drawn in towards them if they are a sliver."""
    evidence = maps.evidence
    points = evidence.camera + maps.rays[own] * evidence.depth[own, None]
    size = np.exp(np.log(evidence.size[own]).mean(axis=0))
    shown = np.sqrt(own.mean() / evidence.stance.lens[:2].prod()) * evidence.depth[own].mean()
    shrink = min(MOST_UNSEEN * shown / np.sqrt(np.sort(size)[1:].prod()), 1)
    extent = np.minimum(np.ptp(points, axis=0), size)
    trimmed = np.maximum(shrink * size, extent)
    left = (trimmed - extent + 1e-3) / (size - extent + 1e-3)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    centre = middle + left * (np.median(points + evidence.offset[own], axis=0) - middle)
    return centre, trimmed


def _before_its_foot(maps: Maps, piece: int, guess: Guess) -> Guess:
    """Nothing shows through the floor, so it is no farther than its lowest pixel allows."""
    own, (rows, columns) = maps.coarse == piece, np.nonzero(maps.fine == piece)
    uv = (np.column_stack([columns + 0.5, rows + 1]) / maps.fine.shape[::-1])[rows == rows.max()]
    ray, camera = maps.evidence.stance.directions(uv.mean(axis=0)), maps.evidence.camera
    if maps.evidence.measured or ray[2] > -0.02:
        return guess
    nearest = np.percentile(np.hypot(*maps.rays[own, :2].T) * maps.evidence.depth[own], 10)
    scale = np.clip(camera[2] * np.hypot(*ray[:2]) / -ray[2] / nearest, 0.5, 1)
    maps.depth[own] = np.minimum(maps.depth[own], scale * maps.evidence.depth[own])
    return guess.scaled(camera, scale)


def _standing(maps: Maps, guess: Guess) -> Guess:
    """Stretched to the floor or the ceiling, if that is what it stands on or hangs from."""
    (x, y, z), (width, depth, height) = guess.centre, guess.size
    ceiling = maps.enclosure.ceiling or np.inf
    if guess.support == "floor":
        height = min(max(z + height / 2, height / 2), ceiling)
        z = height / 2
    elif guess.support == "ceiling":
        height = min(max(ceiling - z + height / 2, height / 2), 2 * height)
        z = ceiling - height / 2
        scale = (z - maps.evidence.height) / max(guess.centre[2] - maps.evidence.height, 0.1)
        x, y = np.clip(scale, 0.7, 1.4) * guess.centre[:2]
    return replace(guess, centre=np.array([x, y, z]), size=np.array([width, depth, height]))


def _laid(maps: Maps, own: np.ndarray, guess: Guess) -> Guess | None:
    """A rug covers the floor where it shows."""
    if len(rays := maps.rays[own & (maps.rays[..., 2] < -0.02)]) < own.sum() / 2:
        return None
    maps.depth[own] = maps.shell_depth[own]
    places = rays[:, :2] * maps.evidence.height / -rays[:, 2:]
    low, high = np.percentile(places, [1, 99], axis=0)
    centre, size = [*(low + high) / 2, RUG_HEIGHT / 2], [*high - low + 0.05, RUG_HEIGHT]
    doubt = np.array([0.3, 0.3, 0.01])
    return Guess(guess.class_id, "floor", np.array(centre), np.array(size), doubt, [(0, 1)])


def _hung(maps: Maps, own: np.ndarray, guess: Guess) -> Guess | None:
    """With its back on the wall that is behind most of it."""
    evidence, rays = maps.evidence, maps.rays[own]
    start, inward = maps.enclosure.wall_behind(rays)
    distance, approach = -(start @ inward), -(rays[:, :2] @ inward)
    flat, across = IS_FLAT[guess.class_id], abs(inward[0]) > 0.71
    order = [1, 0, 2] if across else [0, 1, 2]
    size, doubt = guess.size[order], guess.size_doubt[order]
    back = -(guess.centre[:2] @ inward) + size[1] / 2
    sliver = flat and own.sum() < SLIVER
    if (back < OFF_THE_WALL * distance and not sliver) or back <= 0 or np.median(approach) < 0.05:
        return None
    scale = distance / back
    centre, size = evidence.camera + scale * (guess.centre - evidence.camera), size * scale
    along = np.array([[inward[1], -inward[0], 0], [0, 0, 1]])
    if flat:
        size[1], doubt[1] = _LAYERS.get(guess.class_id, FLAT_DEPTH), 0.01
        ahead = approach > 0.03
        on_wall = evidence.camera + rays[ahead] * ((distance - size[1]) / approach[ahead, None])
        low, high = np.percentile(on_wall @ along.T, [2, 98], axis=0)
        # It is at least as large as what shows of it.
        size[::2] = np.maximum(size[::2], high - low)
        middle = np.clip(centre @ along.T, high - size[::2] / 2, low + size[::2] / 2)
    else:
        middle = centre @ along.T
    centre = middle @ along + np.append(inward * (size[1] / 2 - distance), 0)
    maps.depth[own] = np.minimum(evidence.depth[own] * scale, maps.shell_depth[own])
    turn = float(np.arctan2(inward[1], inward[0]) - np.pi / 2)
    return Guess(guess.class_id, "wall", centre, size, doubt, [(turn, 1)])


def just_under(maps: Maps, piece: int) -> np.ndarray:
    """The pixels of other objects just below it; for a plant its pot's, past a thin stem."""
    own = maps.coarse == piece
    below = [np.pad(own[:-rows], [(rows, 0), (0, 0)]) for rows in range(1, STEM + 1)]
    pots = np.any(below, axis=0) & _POTS[maps.classes[maps.coarse]] & _POTTED[maps.classes[piece]]
    return pots if pots.any() else below[0] & ~own & ~maps.is_shell


def carried_along(maps: Maps, piece: int, guess: Guess) -> Guess:
    """Nearer or farther by as much as what lies under it has turned out to be."""
    own, under, evidence = maps.coarse == piece, just_under(maps, piece), maps.evidence
    if evidence.measured or not under.any():
        return guess
    scale = float(np.median(maps.depth[under] / evidence.depth[under]))
    maps.depth[own] = np.minimum(evidence.depth[own] * scale, maps.shell_depth[own])
    return guess.scaled(evidence.camera, scale)
