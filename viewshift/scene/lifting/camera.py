"""The camera: the network's guess, sharpened until straight edges run along the room's axes."""

from dataclasses import replace

import cv2
import numpy as np
from numba import njit

from viewshift.core.geometry.pinhole import Intrinsics
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.kinds import IS_FLAT, IS_GROUND, IS_ROUNDED, IS_SHELL, LIKE
from viewshift.model.room.cues import Stance
from viewshift.model.room.examples import usual_lens, within_right_angle
from viewshift.model.room.network import RoomNet
from viewshift.pipeline.scenes.room_views import SIDE
from viewshift.scene.lifting.evidence import CameraGuess, guess_camera
from viewshift.scene.outlines import without_outlines

EDGE_SIDE, MIN_EDGE, MAX_EDGES = 320, 9, 250
BLURS = (2.0, 1.2, 0.7, 0.4, 0.25)
"""How far, in pixels, an edge's end may stray in each round of the search."""
TRIES, KEPT = 500, 24
SHELL_ODDS, THING_ODDS = 1.0, 0.25
"""That an edge runs along an axis."""
EDGE_WEIGHT, GUESS_SLACK = 0.5, 1.6
GROUND_DIP, MAX_TILT = 0.015, 0.15
MIN_FOCAL, MAX_FOCAL = 0.3, 2.5


def estimated_lens(network: RoomNet, layout: np.ndarray) -> Intrinsics:
    return fit_camera(network, without_outlines(layout), None).lens


def fit_camera(network: RoomNet, layout: np.ndarray, lens: Intrinsics | None) -> Stance:
    first = Stance(usual_lens(*layout.shape), knows_lens=False) if lens is None else Stance(lens)
    guess = guess_camera(network, stretch_nearest(layout, SIDE, SIDE), first)
    shrink = min(EDGE_SIDE / max(layout.shape), 1)
    size = [max(round(side * shrink), 1) for side in layout.shape]
    edges = _edges(stretch_nearest(layout, *size))
    pixels = first.lens * [*size[::-1], *size[::-1]]
    heading, pitch, roll, zoom = _search(edges, pixels, guess, lens is None)
    focal = first.lens[:2].min()
    zoom = np.clip(np.exp(zoom), MIN_FOCAL / focal, MAX_FOCAL / focal) if lens is None else 1
    found = replace(first, lens=first.lens * [zoom, zoom, 1, 1], knows_lens=True, knows_angles=True)
    found = replace(found, heading=within_right_angle(heading), pitch=pitch, roll=roll)
    return _above_the_ground(found, stretch_nearest(layout, SIDE, SIDE))


def _above_the_ground(stance: Stance, layout: np.ndarray) -> Stance:
    """Tilted down, within reason, until the ground ends below the horizon."""
    if not len(rays := stance.directions()[IS_GROUND[layout]]):
        return stance
    highest = np.percentile(np.arctan2(rays[:, 2], np.hypot(rays[:, 0], rays[:, 1])), 99.5)
    return replace(stance, pitch=stance.pitch + np.clip(highest + GROUND_DIP, 0, MAX_TILT))


def _edges(layout: np.ndarray) -> np.ndarray:
    """Straight stretches of outline: each one's middle, half of its run, its odds and roughness."""
    rows, (height, width) = [], layout.shape
    rounded = cv2.dilate(IS_ROUNDED[LIKE][layout].view(np.uint8), np.ones((3, 3), np.uint8))
    for class_id in np.flatnonzero(np.bincount(layout.ravel()) > 3 * MIN_EDGE):
        mask = (layout == class_id).view(np.uint8)
        for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            if len(contour) < 3 * MIN_EDGE:
                continue
            points, keys = contour[:, 0], contour[:, 0] @ [1, width]
            corners = cv2.approxPolyDP(contour, 1.3, True)[:, 0] @ [1, width]
            ends = np.sort((keys == corners[:, None]).argmax(axis=1))
            for start, end in zip(ends, [*ends[1:], ends[0] + len(points)], strict=True):
                if end - start < MIN_EDGE:
                    continue
                run = points.take(np.arange(start + 1, end), axis=0, mode="wrap")
                x, y = run[len(run) // 2]
                if 0 < x < width - 1 and 0 < y < height - 1 and not rounded[y, x]:
                    middle = run.mean(axis=0)
                    (rough, long), axes = np.linalg.eigh(
                        (run - middle).T @ (run - middle) / len(run)
                    )
                    odds = (
                        SHELL_ODDS if IS_FLAT[class_id] or _in_shell(layout, x, y) else THING_ODDS
                    )
                    rows.append([*middle + 0.5, *axes[:, 1] * np.sqrt(3 * long), odds, rough])
    edges = np.array(rows).reshape(-1, 6)
    return edges[np.argsort(-np.hypot(edges[:, 2], edges[:, 3]), kind="stable")[:MAX_EDGES]]


def _in_shell(layout: np.ndarray, x: int, y: int) -> bool:
    return bool(IS_SHELL[layout[y - 1 : y + 2, x - 1 : x + 2]].all())


def _search(edges: np.ndarray, pixels: Intrinsics, guess: CameraGuess, zooms: bool) -> np.ndarray:
    """Heading, pitch, roll and log zoom, from ever sharper rounds of sampling."""
    rng, bins = np.random.default_rng(0), len(guess.headings)
    centre, doubts = guess.values * [1, 1, zooms], GUESS_SLACK * guess.doubts
    odds = 0.9 * guess.headings + 0.1 / bins
    headings = (rng.choice(bins, 3 * TRIES, p=odds) + rng.uniform(-0.5, 0.5, 3 * TRIES)) / bins
    spread = doubts * [1, 1, zooms]
    tries = np.column_stack([headings * np.pi / 2, rng.normal(centre, spread, (3 * TRIES, 3))])
    for blur in BLURS:
        turns = tries[:, 0] / (np.pi / 2) * bins
        scores = np.log(np.interp(turns, np.arange(bins), odds, period=bins))
        scores -= np.sqrt(1 + 2 * ((tries[:, 1:] - centre) / doubts) ** 2).sum(axis=1)
        scores += EDGE_WEIGHT * _agreement(edges, pixels, tries, blur)
        best = tries[np.argsort(-scores)[:KEPT]]
        steps = np.minimum(blur * np.array([0.012, 0.008, 0.004, 0.02]), [1, *spread])
        jumps = rng.normal(0, steps, (TRIES, 4)) * rng.uniform(0.2, 1.5, (TRIES, 1))
        tries = np.vstack([best, best[rng.integers(KEPT, size=TRIES)] + jumps])
    near = np.abs(best[:, 0] - best[0, 0]) < 0.05
    return best[near][:8].mean(axis=0)


@njit(nogil=True, cache=True, fastmath=True)
def _agreement(edges: np.ndarray, pixels: np.ndarray, tries: np.ndarray, blur: float) -> np.ndarray:
    """For each camera, the log of how much likelier the edges are than if they ran at random."""
    scores = np.zeros(len(tries))
    for t in range(len(tries)):
        (ch, cp, cr), (sh, sp, sr) = np.cos(tries[t, :3]), np.sin(tries[t, :3])
        fx, fy = pixels[0] * np.exp(tries[t, 3]), pixels[1] * np.exp(tries[t, 3])
        # The camera's right, down and ahead, as in `camera_at`, along each axis of the room.
        axes = ((sh, -ch * sp, ch * cp), (-ch, -sh * sp, sh * cp), (0.0, -cp, -sp))
        for x, y, dx, dy, odds, rough in edges:
            sway, likely = blur**2 + 2 * max(rough - 0.08, 0), 0.0
            for right, down, ahead in axes:
                to_x = fx * (cr * right + sr * down) + (pixels[2] - x) * ahead
                to_y = fy * (cr * down - sr * right) + (pixels[3] - y) * ahead
                stray = (dx * to_y - dy * to_x) ** 2 / (to_x**2 + to_y**2 + 1e-9) / sway
                likely += 1 / (1 + stray / 3) ** 3
            scores[t] += np.log1p(odds * likely * np.sqrt((dx**2 + dy**2) / sway))
    return scores
