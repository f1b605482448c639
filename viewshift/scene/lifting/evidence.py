"""What the room network expects of a layout, as the mean of its answers for it and its mirror."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import torch

from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Pose, camera_at, mirrored_lens
from viewshift.model.packaged import read_network
from viewshift.model.room.cues import Stance
from viewshift.model.room.network import KIND, TURNS, USUAL_HEIGHT, Question, RoomNet
from viewshift.pipeline.scenes.room_views import SIDE


@dataclass(frozen=True)
class CameraGuess:
    values: np.ndarray
    """Pitch, roll, and the log of the focal length over the stance's."""
    doubts: np.ndarray
    headings: np.ndarray
    """The odds of bins of heading, from 0 to a right angle."""


@dataclass(frozen=True)
class Evidence:
    """In metres. The maps are square, on the network's grid, and mean what `AtPoints` says."""

    stance: Stance
    height: float
    ceiling: float
    ring: np.ndarray
    depth: np.ndarray
    doubt: np.ndarray
    wall: np.ndarray
    offset: np.ndarray
    """In metres too."""
    size: np.ndarray
    size_doubt: np.ndarray
    turn: np.ndarray
    support: np.ndarray
    measured: bool = False
    """Whether the depth was given."""

    @property
    def camera(self) -> np.ndarray:
        return np.array([0, 0, self.height])

    @property
    def pose(self) -> Pose:
        """`camera_from_scene`."""
        return camera_at(self.camera, self.stance.heading, self.stance.pitch, self.stance.roll)

    def scaled(self, scale: float) -> "Evidence":
        lengths = ("height", "ceiling", "ring", "depth", "wall", "offset", "size")
        return replace(self, **{name: getattr(self, name) * scale for name in lengths})

    def points(self) -> np.ndarray:
        return self.camera + self.stance.directions() * self.depth[..., None]


def load_network(path: Path | None) -> RoomNet:
    """It stays on the CPU: starting a GPU takes longer than all its work."""
    network = RoomNet().eval()
    try:
        network.load_state_dict(read_network(path, KIND)[0])
    except RuntimeError as error:
        raise InputError(f"{path} does not fit this release's room network") from error
    return network


@cache
def packaged_network() -> RoomNet:
    return load_network(None)


@torch.inference_mode()
def _ask(
    network: RoomNet, layout: np.ndarray, stance: Stance, points: np.ndarray
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    mirrored = replace(
        stance, lens=mirrored_lens(stance.lens), heading=-stance.heading, roll=-stance.roll
    )
    opposite = points + SIDE - 1 - 2 * (points % SIDE)
    question = Question.of([(layout, stance, points), (layout[:, ::-1], mirrored, opposite)])
    at, of = ([one.numpy().astype(float) for one in part] for part in network(question))
    return at, of


def _odds(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def _reflected(bins: np.ndarray, first: int = 0) -> np.ndarray:
    return bins[..., (first - np.arange(bins.shape[-1])) % bins.shape[-1]]


def guess_camera(network: RoomNet, layout: np.ndarray, stance: Stance) -> CameraGuess:
    correction, doubt, heading, *_ = _ask(network, layout, stance, np.zeros(1, int))[1]
    values = (correction[0] + correction[1] * [1, -1, 1]) / 2 + [stance.pitch, stance.roll, 0]
    headings = _odds((heading[0] + _reflected(heading[1])) / 2)
    return CameraGuess(values, np.exp(doubt.mean(axis=0)), headings)


def gather(network: RoomNet, layout: np.ndarray, stance: Stance) -> Evidence:
    at, (*_, heights, ring) = _ask(network, layout, stance, np.arange(SIDE * SIDE))
    at[3][1], at[6][1] = at[3][1] * [1, -1, 1], _reflected(at[6][1], TURNS // 2)
    depth, doubt, wall, offset, size, size_doubt, turn, support = (
        one.mean(axis=0).reshape(SIDE, SIDE, *one.shape[2:]) for one in at
    )
    height, ceiling = np.exp(heights.mean(axis=0))
    height = float(np.clip(height * USUAL_HEIGHT, 0.5, 2.5))
    size = height * np.exp(size.clip(-5, 6))
    return Evidence(
        stance,
        height,
        height * max(ceiling, 1.2),
        height * np.exp((ring[0] + _reflected(ring[1])) / 2),
        height * np.exp(depth.clip(-2.5, 6)),
        np.exp(doubt.clip(-4, 0)),
        height * np.exp(wall.clip(-3, 5)),
        offset * np.linalg.norm(size, axis=2, keepdims=True),
        size,
        np.exp(size_doubt.clip(-3, 0)),
        _odds(turn),
        _odds(support),
    )
