"""A small U-Net with attention over the view, and a head that answers for any chosen pixels.

Lengths are in camera heights, along the axes of the `Stance` that the cues were made with.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.core.labels.kinds import SUPPORTS
from viewshift.core.runtime.device import in_float32
from viewshift.model.blocks.layers import ClassEmbedding, activation, conv, mlp, zeroed
from viewshift.model.room.cues import CUES, DEPTH_CUES, Stance, describe
from viewshift.pipeline.scenes.room_views import SIDE

KIND = "room"
CLASS_SIZE, MAP_CLASS_SIZE, HEAD = 34, 8, 128
CHANNELS = (32, 64, 96, 160)
TURNS, HEADINGS, RING = 16, 30, 24
"""Bins of an object's turn, of the camera's heading within a right angle, and of bearings."""
USUAL_HEIGHT = 1.45


class Question(NamedTuple):
    classes: Int[Tensor, "b side side"]
    grid: Float[Tensor, "b half half cues"]
    cues: Float[Tensor, "b p cues"]
    regions: Int[Tensor, "b p"]
    points: Int[Tensor, "b p"]

    @classmethod
    def of(cls, views: Sequence[tuple[np.ndarray, Stance, np.ndarray]]) -> "Question":
        """From each view's layout, stance and flat pixel indices."""
        columns = zip(*((*describe(*view), view[2]) for view in views), strict=True)
        return cls(*(torch.from_numpy(np.stack(column)) for column in columns))


class AtPoints(NamedTuple):
    """Depths, sizes and doubts are logs. A doubt is the error that is to be expected."""

    depth: Tensor
    depth_doubt: Tensor
    wall: Tensor
    """The level distance to the wall in the pixel's direction, whatever stands before it."""
    offset: Tensor
    """To its object's centre, in diagonals of that object."""
    size: Tensor
    """Along the room's axes, were the object turned to the nearest of them."""
    size_doubt: Tensor
    turn: Tensor
    support: Tensor


class OfView(NamedTuple):
    correction: Tensor
    """To the stance's pitch, roll and log focal length."""
    doubt: Tensor
    heading: Tensor
    heights: Tensor
    """The logs of the camera's, over the usual one, and of the ceiling's."""
    ring: Tensor
    """The log distance to the walls all around."""


class _Residual(nn.Sequential):
    def forward(self, maps: Tensor) -> Tensor:
        return maps + super().forward(maps)


class _Attention(nn.Module):
    """Written out, since torch's fused attention is several times slower for so few tokens."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.asks = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.answers = nn.Linear(width, width)
        self.thinks = _Residual(nn.LayerNorm(width), mlp(width, 2 * width, width))

    def forward(self, tokens: Tensor) -> Tensor:
        query, key, value = self.asks(tokens).unflatten(2, (3, 4, -1)).permute(2, 0, 3, 1, 4)
        heed = (query @ key.mT / key.shape[-1] ** 0.5).softmax(dim=-1)
        return self.thinks(tokens + self.answers((heed @ value).transpose(1, 2).flatten(2)))


class RoomNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        fine, deep = CHANNELS[1], CHANNELS[-1]
        self.classes, self.map_classes = ClassEmbedding(CLASS_SIZE), ClassEmbedding(MAP_CLASS_SIZE)
        self.stem = nn.Linear(4 * MAP_CLASS_SIZE, CHANNELS[0])
        self.stem_cues = nn.Linear(CUES, CHANNELS[0], bias=False)
        self.down = nn.ModuleList(
            nn.Sequential(conv(finer, coarser, 3, 2), _Residual(conv(coarser, coarser)))
            for finer, coarser in pairwise(CHANNELS)
        )
        self.places = nn.Parameter(0.1 * torch.randn(1 + (SIDE // 16) ** 2, deep))
        self.attention = nn.Sequential(*(_Attention(deep) for _ in range(3)), nn.LayerNorm(deep))
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(CHANNELS[1:]))
        self.up = nn.ModuleList(_Residual(conv(width, width)) for width in CHANNELS[1:-1])
        self.own = nn.Linear(fine + CLASS_SIZE + CUES, HEAD)
        self.whole = nn.Linear(deep, HEAD)
        self.alone, self.in_region = mlp(HEAD, HEAD, HEAD), mlp(2 * HEAD, HEAD, HEAD)
        self.point_sizes = [1 + DEPTH_CUES, 1, 1 + DEPTH_CUES, 3, 3, 3, TURNS, len(SUPPORTS)]
        self.view_sizes = [3, 3, HEADINGS, 2, RING]
        self.at_points = zeroed(nn.Linear(HEAD, sum(self.point_sizes)))
        self.view = nn.Sequential(nn.Linear(2 * deep, 256), activation())
        self.of_view = zeroed(nn.Linear(256, sum(self.view_sizes)))

    def forward(self, question: Question) -> tuple[AtPoints, OfView]:
        classes, grid, own_cues, regions, points = question
        classes, half = classes.long(), SIDE // 2
        blocks = classes.unflatten(1, (half, 2)).unflatten(3, (half, 2)).transpose(2, 3)
        maps = self.stem(self.map_classes(blocks).flatten(3)) + self.stem_cues(grid)
        levels = [F.relu(maps, inplace=True).permute(0, 3, 1, 2)]
        for block in self.down:
            levels.append(block(levels[-1]))
        cells = levels.pop()
        tokens = self.attention(F.pad(cells.flatten(2).mT, (0, 0, 1, 0)) + self.places)
        maps = tokens[:, 1:].unflatten(1, cells.shape[2:]).permute(0, 3, 1, 2)
        for narrow, block in zip(self.narrow[::-1], self.up[::-1], strict=True):
            maps = block(levels.pop() + F.interpolate(narrow(maps), scale_factor=2))
        uv = (torch.stack([points % SIDE, points // SIDE], dim=2) + 0.5) * 2 / SIDE - 1
        around = F.grid_sample(maps, uv[:, None], padding_mode="border", align_corners=False)
        own = [around[:, :, 0].mT, self.classes(classes.flatten(1).gather(1, points)), own_cues]
        codes = self.own(torch.cat(own, dim=2)) + self.whole(tokens[:, :1])
        codes = codes + self.alone(codes)
        codes = codes + self.in_region(torch.cat([codes, region_means(codes, regions)], dim=2))
        view = self.view(torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1))
        return self._answers(codes, view, own_cues[..., :DEPTH_CUES])

    @in_float32
    def _answers(self, codes: Tensor, view: Tensor, depths: Tensor) -> tuple[AtPoints, OfView]:
        """Depths are mixtures of the cues, so where one is right the answer is exact."""
        depth, doubt, wall, offset, size, size_doubt, turn, support = self.at_points(codes).split(
            self.point_sizes, dim=2
        )
        depth, wall = (
            0.7 + mix[..., 0] + 0.5 * (mix[..., 1:] * depths).sum(dim=2) for mix in (depth, wall)
        )
        correction, spread, heading, heights, ring = self.of_view(view).split(self.view_sizes, 1)
        return (
            AtPoints(
                depth,
                doubt[..., 0] - 2,
                wall,
                offset / 2,
                size - 0.5,
                size_doubt - 1,
                turn,
                support,
            ),
            OfView(
                correction * correction.new_tensor([0.2, 0.05, 0.3]),
                spread + spread.new_tensor([-3, -4, -2]),
                3 * heading,
                heights / 4 + heights.new_tensor([0, 0.65]),
                ring / 2 + 0.5,
            ),
        )


def region_means(values: Float[Tensor, "b p c"], regions: Int[Tensor, "b p"]) -> Tensor:
    """For each point, the mean over the points of its region."""
    flat = (regions + regions.shape[1] * torch.arange(len(regions)).to(regions)[:, None]).flatten()
    rows = values.flatten(0, 1).float()
    sums = torch.zeros_like(rows).index_add_(0, flat, rows)
    counts = torch.bincount(flat, minlength=len(flat)).clamp(min=1)
    return (sums / counts[:, None]).to(values.dtype).index_select(0, flat).view_as(values)
