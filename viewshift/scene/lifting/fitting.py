"""An upright solid for one object: the shape, and the box for it, that explain its pixels best."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from viewshift.core.geometry.mesh import Mesh, upright_pose
from viewshift.core.labels.kinds import Support
from viewshift.pipeline.scenes.stock import Shape, stretches
from viewshift.scene.lifting.forms import forms_of
from viewshift.scene.lifting.matching import Prior, Target, arrays_of, descend

WINDOW, MARGIN = 44, 0.3
MAX_SHAPES, MAX_TURNS = 10, 4
STRETCH, TURN, PLAIN = 1.0, 0.7, 1.0
"""The costs of a shape out of proportion, of an unlikely turn, and of no shape at all."""
SIZE_SLACK = 2.5
STEP = 0.12


@dataclass(frozen=True)
class Guess:
    """What is expected of an object before it is fitted."""

    class_id: int
    support: Support
    centre: np.ndarray
    size: np.ndarray
    """Along the room's axes, or those of the only turn."""
    size_doubt: np.ndarray
    turns: list[tuple[float, float]]
    """Each with its odds."""

    def scaled(self, camera: np.ndarray, scale: float) -> "Guess":
        return replace(self, centre=camera + scale * (self.centre - camera), size=self.size * scale)


@dataclass
class _Try:
    shape: Shape
    prior: Prior
    box: np.ndarray
    moves: np.ndarray
    handicap: float
    cost: float = np.inf


def placed(shape: Shape, box: np.ndarray) -> Mesh:
    return shape.mesh.scaled(box[3:6]).moved(upright_pose(box[:3], box[6]))


def window(mask: np.ndarray) -> tuple[tuple[slice, slice], tuple[int, int]]:
    """The part of the map around a mask, and the width and height to look at it in."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    spans = [
        slice(max(start - reach, 0), min(start + length + reach, side))
        for start, length, side in zip((top, left), (height, width), mask.shape, strict=True)
        for reach in [round(MARGIN * length) + 2]
    ]
    rows, columns = (span.stop - span.start for span in spans)
    shrink = min(WINDOW / np.sqrt(rows * columns), 1)
    return (spans[0], spans[1]), (max(round(columns * shrink), 1), max(round(rows * shrink), 1))


def fit_shape(
    guess: Guess, target: Target, camera: np.ndarray, drawings: float
) -> tuple[Shape, np.ndarray]:
    """In about so many drawings. Half of the tries drop out after each stage."""
    tries = sorted(_tries(guess, camera), key=lambda one: one.handicap)
    moves = len(tries[0].moves)
    tries = tries[: max(int(drawings / moves / 7), 1)]
    stages = int(np.ceil(np.log2(len(tries)))) + 1
    for _ in range(stages):
        rounds = int(np.clip(drawings / stages / len(tries) / moves, 2, 14))
        for one in tries:
            arrays = arrays_of(one.shape.mesh)
            one.cost = one.handicap + descend(
                *arrays, one.box, one.moves, target, one.prior, rounds
            )
        tries = sorted(tries, key=lambda one: one.cost)[: (len(tries) + 1) // 2]
    return tries[0].shape, tries[0].box


def _tries(guess: Guess, camera: np.ndarray) -> list[_Try]:
    tries, (shapes, plains) = [], forms_of(guess.class_id)
    for rank, (turn, odds) in enumerate(guess.turns[:MAX_TURNS]):
        across = abs(np.sin(turn)) > 0.71 and guess.support != "wall"
        order = [1, 0, 2] if across else [0, 1, 2]
        size, square = guess.size[order], abs(np.sin(2 * turn)) < 0.01
        box = np.array([*guess.centre, *size, turn])
        reach = 0.3 * size.max() + 0.1 * np.linalg.norm(guess.centre - camera)
        spread = [*[reach] * 3, *SIZE_SLACK * guess.size_doubt[order], 0.04 if square else 0.2]
        prior, moves = Prior(box, np.array(spread)), _moves(box, guess.support, camera, square)
        costs = STRETCH * stretches(shapes, size)
        chosen = [(shapes[i], costs[i]) for i in np.argsort(costs, kind="stable")[:MAX_SHAPES]]
        # A plain shape looks the same after a right angle.
        repeats = any(abs(np.sin(2 * (turn - other))) < 0.01 for other, _ in guess.turns[:rank])
        for shape, cost in chosen + [(one, PLAIN * bool(shapes)) for one in plains if not repeats]:
            tries.append(_Try(shape, prior, box.copy(), moves.copy(), cost - TURN * np.log(odds)))
    return tries


def _moves(box: np.ndarray, support: Support, camera: np.ndarray, square: bool) -> np.ndarray:
    """Each of its faces alone, and the whole of it, but never away from its support."""
    axes, size, moves = upright_pose((0, 0, 0), box[6])[:3, :3].T, box[3:6], []
    fixed = {"floor": (2, -1), "ceiling": (2, 1), "wall": (1, -1), "object": (3, 0)}[support]
    for axis in (0, 2, 1):
        step = STEP * size[axis]
        if axis != fixed[0]:
            moves.append([*axes[axis] * step, 0, 0, 0, 0])
        for way in {-1, 1} - {fixed[1] * (axis == fixed[0])}:
            moves.append([*axes[axis] * way * step / 2, *np.eye(3)[axis] * step, 0])
    if support != "wall":
        # Farther and larger, which changes its outline least.
        away = np.array([*box[:3] - camera, *size, 0])
        if support != "object":
            away[5] = (box[2] - fixed[1] * size[2] / 2 - camera[2]) * -fixed[1] / 2
            away[2] = away[5] * -fixed[1] / 2
        moves = [list(0.04 * away), *moves, [0, 0, 0, 0, 0, 0, 0.06 if square else 0.15]]
    return np.array(moves, float)
