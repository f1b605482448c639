"""The small U-Net through which both lifted networks see a view."""

from itertools import pairwise

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.model.blocks.layers import conv, resize

SIDE = 64
"""The networks' grid. Outlines are kept at the input's own size."""


class PixelNet(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        channels = [
            max(round(width * share / 8), 1) * 8 for share in (0.125, 0.25, 0.375, 0.625, 0.875)
        ]
        self.outputs, self.coarse_outputs = channels[0], channels[3]
        self.stem = conv(inputs, channels[0], 1)
        self.down = nn.ModuleList(
            nn.Sequential(conv(fine, coarse, 3, 2), conv(coarse, coarse))
            for fine, coarse in pairwise(channels)
        )
        deepest = channels[-1]
        self.whole_view = nn.Sequential(
            nn.Conv2d(deepest, deepest, 7, padding=3, groups=deepest), conv(deepest, deepest, 1)
        )
        self.narrow = nn.ModuleList(
            nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(channels)
        )
        self.up = nn.ModuleList(conv(fine, fine) for fine in channels[:-1])

    def forward(
        self, maps: Float[Tensor, "b c 64 64"]
    ) -> tuple[Float[Tensor, "b f 64 64"], Float[Tensor, "b g 8 8"]]:
        skips = [self.stem(maps)]
        for block in self.down:
            skips.append(block(skips[-1]))
        levels = [skips[-1] + self.whole_view(skips[-1])]
        for skip, narrow, block in zip(
            skips[-2::-1], self.narrow[::-1], self.up[::-1], strict=True
        ):
            joined = skip + resize(narrow(levels[-1]), skip.shape[-1])
            levels.append(joined + block(joined))
        return levels[-1], levels[1]


def ray_maps(intrinsics: Float[Tensor, "b 4"]) -> Float[Tensor, "b 2 64 64"]:
    """x/z and y/z of each pixel's ray, which is how a lens enters the convolutions."""
    centres = (torch.arange(SIDE, device=intrinsics.device) + 0.5) / SIDE
    uv = torch.stack(torch.meshgrid(centres, centres, indexing="xy"))
    return (uv - intrinsics[:, 2:, None, None]) / intrinsics[:, :2, None, None]


def paint(vectors: Float[Tensor, "b n c"], slots: Int[Tensor, "b h w"]) -> Float[Tensor, "b c h w"]:
    """Each pixel's object's vector, and zeros where its slot is -1."""
    padded = F.pad(vectors, (0, 0, 1, 0))
    index = (slots + 1).flatten(1)[..., None].expand(-1, -1, vectors.shape[-1])
    return padded.gather(1, index).unflatten(1, slots.shape[1:]).permute(0, 3, 1, 2)


def slots_of(instances: Int[Tensor, "b h w"], ids: Int[Tensor, "b n"]) -> Int[Tensor, "b h w"]:
    """Each pixel's position in `ids`, or -1. Both use -1 for none."""
    table = ids.new_full((len(ids), int(max(instances.max(), ids.max())) + 2), -1)
    table.scatter_(1, ids + 1, torch.arange(ids.shape[1], device=ids.device).expand_as(ids))
    table[:, 0] = -1
    return table.gather(1, instances.flatten(1) + 1).view_as(instances)


def stack_maps(*maps: Tensor) -> Float[Tensor, "b c h w"]:
    """With channels last in memory, which convolutions run fastest on."""
    return torch.cat([one.permute(0, 2, 3, 1).float() for one in maps], dim=3).permute(0, 3, 1, 2)


def edges(ids: Tensor) -> Bool[Tensor, "b 2 h w"]:
    steps = [ids.diff(dim=axis, append=ids.narrow(axis, -1, 1)) != 0 for axis in (1, 2)]
    return torch.stack(steps, dim=1)
