"""A generated view as a training example: ragged as real labels are, with a camera in doubt."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from viewshift.core.geometry.mesh import upright_pose
from viewshift.core.geometry.pinhole import centred_lens
from viewshift.core.labels.kinds import IS_SHELL
from viewshift.core.labels.vocabulary import IDS, IS_STUFF, UNKNOWN
from viewshift.model.room.cues import Stance
from viewshift.model.room.network import RING, USUAL_HEIGHT
from viewshift.model.training.roughen import ragged, smooth_noise
from viewshift.pipeline.scenes.room_views import BEARINGS, SIDE, RoomView

POINTS = 224
GUESSED_SHARE, UNKNOWN_LENS_SHARE = 0.35, 0.5
USUAL_FOCAL = 0.7
"""Over the longer side."""
_THINGS = np.flatnonzero(~IS_STUFF)
_ALL_BEARINGS = np.arange(BEARINGS) * 2 * np.pi / BEARINGS

Asked = tuple[np.ndarray, Stance, np.ndarray]


def within_right_angle(angle: Any) -> Any:
    return (angle + np.pi / 4) % (np.pi / 2) - np.pi / 4


def example(view: RoomView, rng: np.random.Generator) -> tuple[Asked, dict[str, np.ndarray]]:
    """What the network is asked, and the right answers."""
    view = _mirrored(view) if rng.random() < 0.5 else view
    layout, ids, depth = _as_labelled(view, rng)
    heading, pitch, roll = map(float, view.angles)
    stance, height = _doubted(view, rng), float(view.heights[0])
    # Small objects are drawn more often than their area would have it.
    odds = np.cumsum((np.bincount(ids.ravel()).clip(20) ** -0.5)[ids.ravel()])
    points = np.searchsorted(odds, (np.arange(POINTS) + rng.random(POINTS)) / POINTS * odds[-1])
    own, z = ids.ravel()[points], depth.ravel()[points].astype(float)
    uv = (np.column_stack([points % SIDE, points // SIDE]) + 0.5) / SIDE
    rays = Stance(view.lens, heading, pitch, roll).directions(uv)
    centre, size, turn = np.split(view.boxes[own], [3, 6], axis=1)
    size, turn = size.clip(0.03), turn[:, 0] + stance.heading - heading
    offset = (centre - rays * z[:, None] - [0, 0, height]) / np.linalg.norm(size, axis=1)[:, None]
    across = np.abs(np.sin(turn)) > np.sqrt(0.5)

    def walls_at(bearings: np.ndarray) -> np.ndarray:
        found = np.interp(bearings, _ALL_BEARINGS, view.walls, period=2 * np.pi)
        return np.log(found.clip(0.1) / height)

    truth = {
        "depth": np.log(z / height),
        "solid": view.classes[own] != IDS["sky"],
        "object": ~IS_SHELL[view.classes[own]],
        "indoors": view.heights[1] > 0,
        "wall": walls_at(np.arctan2(rays[:, 1], rays[:, 0])),
        "offset": offset @ upright_pose((0, 0, 0), stance.heading - heading)[:3, :3].T,
        "size": np.log(np.where(across[:, None], size[:, [1, 0, 2]], size) / height),
        "turn": turn,
        "support": view.supports[own],
        "correction": [
            pitch - stance.pitch,
            roll - stance.roll,
            np.log(view.lens[0] / stance.lens[0]),
        ],
        "guessed": [not stance.knows_angles] * 2 + [not stance.knows_lens],
        "heading": heading,
        "heights": np.log([height / USUAL_HEIGHT, max(view.heights[1] / height, 1)]),
        "ring": walls_at(np.arange(RING) * 2 * np.pi / RING + heading - stance.heading),
    }
    return (layout, stance, points), {k: np.asarray(v, np.float32) for k, v in truth.items()}


def usual_lens(height: float, width: float) -> np.ndarray:
    return centred_lens(height, width, USUAL_FOCAL * max(height, width) / width)


def _doubted(view: RoomView, rng: np.random.Generator) -> Stance:
    """As on the first look at a layout, or as on the second, when the camera has been fitted."""
    if rng.random() < GUESSED_SHARE:
        if rng.random() < UNKNOWN_LENS_SHARE:
            return Stance(usual_lens(view.lens[0], view.lens[1]), knows_lens=False)
        return Stance(view.lens)
    errors = rng.normal(0, [0.03, 0.012, 0.006, 0.03]) * (3 if rng.random() < 0.2 else 0.7)
    heading, pitch, roll = view.angles + errors[:3]
    heading = within_right_angle(rng.uniform(0, np.pi) if rng.random() < 0.06 else heading)
    zoom = np.exp(errors[3] * (rng.random() < UNKNOWN_LENS_SHARE))
    return Stance(view.lens * [zoom, zoom, 1, 1], heading, pitch, roll, knows_angles=True)


def _mirrored(view: RoomView) -> RoomView:
    """In the world's x axis. The objects are taken to be symmetric."""
    return replace(
        view,
        ids=view.ids[:, ::-1].copy(),
        depth=view.depth[:, ::-1],
        boxes=view.boxes * [1, -1, 1, 1, 1, 1, -1] + [0, 0, 0, 0, 0, 0, np.pi],
        walls=np.roll(view.walls[::-1], 1),
        angles=view.angles * [-1, 1, -1],
    )


def _as_labelled(view: RoomView, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    ids, depth, classes = view.ids, view.depth.astype(np.float32), view.classes.copy()
    if rng.random() < 0.25:
        # People draw a polygon around a chair, and leave out the gaps in it.
        window = np.ones([rng.choice([3, 5])] * 2, np.uint8)
        shell = IS_SHELL[classes][ids]
        closed = cv2.morphologyEx((ids + 1) * ~shell, cv2.MORPH_CLOSE, window)
        gaps = shell & (closed > 0)
        ids = np.where(gaps, closed - 1, ids)
        depth = np.where(gaps, cv2.erode(depth, window), depth)
    if rng.random() < 0.45:
        ids, depth = ragged(rng, rng.uniform(0, 1.1), ids, depth)
    if rng.random() < 0.6:
        things, lot = ~IS_SHELL[classes], rng.random(len(classes)) / rng.uniform(0.02, 0.4)
        classes[things & (lot < 1)] = UNKNOWN
        classes[things & (lot < 0.25)] = rng.choice(_THINGS)
    layout = classes[ids]
    if rng.random() < 0.15:
        # A segmenter rounds every corner, and loses what is thin.
        layout = cv2.medianBlur(layout, int(rng.choice([3, 5])))
    if rng.random() < 0.25:
        layout[smooth_noise(rng, 10, SIDE) > 1.7] = rng.choice([UNKNOWN, rng.choice(classes)])
    return layout, ids, depth
