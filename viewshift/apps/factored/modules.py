"""The networks of Factored3D's supplement."""

from itertools import pairwise
from typing import Any

import timm
import torch
from jaxtyping import Float
from torch import Tensor, nn

from viewshift.model.blocks.layers import activation, conv, mlp, zeroed

INPUT_SIZE, ROI_SIDE = (128, 256), 4
FEATURES, BOX_FEATURES, SHAPE_CODE = 300, 50, 20
FULL_WIDTH = 64
LAYERS_A_LEVEL = 5


def dense(*sizes: int) -> nn.Sequential:
    return nn.Sequential(mlp(*sizes), nn.LayerNorm(sizes[-1]), activation())


def resnet(inputs: int, width: int, blocks: int, fetch: bool) -> nn.Module:
    """The first `blocks` of a ResNet-18."""
    # timm's usual stem is 64 wide whatever follows, and would cost a narrow network half its time.
    stem: dict[str, Any] = (
        {} if width == FULL_WIDTH else {"stem_type": "deep", "stem_width": width // 2}
    )
    return timm.create_model(
        "resnet18.a1_in1k",
        pretrained=fetch and width == FULL_WIDTH,
        in_chans=inputs,
        channels=(width, 2 * width, 4 * width, 8 * width),
        features_only=True,
        out_indices=(blocks,),
        **stem,
    )


class LayoutModule(nn.Module):
    """Six blocks down and five up, with skips: the empty room's log inverse depth at half size."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        channels = [width * factor for factor in (1, 2, 3, 4, 6, 8)]
        self.down = nn.ModuleList(
            nn.Sequential(conv(before, before), conv(before, after, 3, 2))
            for before, after in pairwise([inputs, *channels])
        )
        steps = [*pairwise(channels[::-1])]
        self.up = nn.ModuleList(nn.ConvTranspose2d(coarse, fine, 4, 2, 1) for coarse, fine in steps)
        self.join = nn.ModuleList(conv(2 * fine, fine) for _, fine in steps)
        self.output = zeroed(nn.Conv2d(width, 1, 3, padding=1))

    def forward(self, maps: Float[Tensor, "b c h w"]) -> Float[Tensor, "b 1 h/2 w/2"]:
        skips = []
        for block in self.down:
            skips.append(maps := block(maps))
        for up, join, skip in zip(self.up, self.join, skips[-2::-1], strict=True):
            maps = join(torch.cat([up(maps), skip], dim=1))
        return self.output(maps).float() - 1.2


class ShapeDecoder(nn.Module):
    """From a code of 20 to 32³ logits, by five up-convolutions, each with a convolution."""

    def __init__(self, width: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        channels = [SHAPE_CODE, 4 * width, 2 * width, width, width // 2, width // 4]
        for level, (before, after) in enumerate(pairwise(channels)):
            last = nn.Conv3d(after, after if level < 4 else 1, 3, padding=1)
            layers += [
                nn.ConvTranspose3d(before, after, 4, 2, 1),
                nn.BatchNorm3d(after),
                activation(),
            ]
            layers += [last, activation()] if level < 4 else [zeroed(last)]
        self.layers = nn.Sequential(*layers).to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]

    def forward(self, codes: Float[Tensor, "n 20"]) -> Float[Tensor, "n 32 32 32"]:
        # On a grid this small, oneDNN's bfloat16 weight gradient is garbage (torch 2.14).
        with torch.autocast(codes.device.type, enabled=False):
            smallest = self.layers[:LAYERS_A_LEVEL](codes.float()[..., None, None, None])
        return self.layers[LAYERS_A_LEVEL:](smallest)[:, 0].float()
