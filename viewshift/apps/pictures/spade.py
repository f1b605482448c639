"""SPADE (Park et al., 2019): a generator that the layout modulates, and its style encoder."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.core.io.images import stretch_nearest, stretch_smooth
from viewshift.core.io.weights import must_fit
from viewshift.core.runtime.device import best_device
from viewshift.model.blocks.layers import (
    SLOPE,
    ClassEmbedding,
    activation,
    device_of,
    resize,
    to_signed,
)
from viewshift.model.packaged import read_network, save_network

CLASS_SIZE, STYLE_SIZE, STYLE_SIDE = 24, 16, 64
MAX_SIDE = 1536


class Modulation(nn.Module):
    """Normalise, then scale and shift each pixel by the layout there and by the style."""

    def __init__(self, channels: int, hidden: int, kernel: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(channels, affine=False)
        self.shared = nn.Conv2d(
            CLASS_SIZE, hidden, kernel, 1, kernel // 2, padding_mode="replicate"
        )
        self.style = nn.Linear(STYLE_SIZE, hidden)
        self.scale, self.shift = (nn.Conv2d(hidden, channels, 1) for _ in range(2))

    def forward(self, features: Tensor, layout: Tensor, style: Tensor) -> Tensor:
        hidden = F.relu(self.shared(layout) + self.style(style)[..., None, None])
        modulated = torch.addcmul(self.shift(hidden), self.norm(features), 1 + self.scale(hidden))
        return F.leaky_relu(modulated, SLOPE)


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, hidden: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(inputs, outputs, 1)
        self.modulations = nn.ModuleList(Modulation(outputs, hidden, 3) for _ in range(2))
        self.convolutions = nn.ModuleList(nn.Conv2d(outputs, outputs, 3, 1, 1) for _ in range(2))

    def forward(self, features: Tensor, layout: Tensor, style: Tensor) -> Tensor:
        skip = features = resize(self.narrow(features), layout.shape[-1])
        for modulation, convolution in zip(self.modulations, self.convolutions, strict=True):
            features = convolution(modulation(features, layout, style))
        return skip + features


class Spade(nn.Module):
    """The last block looks at single pixels, so it runs at any size and keeps edges sharp."""

    def __init__(self, width: int, side: int) -> None:
        super().__init__()
        self.width, self.side = width, side
        channels = [8 * width, 8 * width, 4 * width, 2 * width, width]
        self.classes = ClassEmbedding(CLASS_SIZE)
        self.seed = nn.Linear(STYLE_SIZE, channels[0] * 16)
        self.blocks = nn.ModuleList(Block(*pair, 2 * width) for pair in pairwise(channels))
        self.last, self.colours = Modulation(width, 2 * width, 1), nn.Conv2d(width, 3, 1)
        steps = pairwise([3, width, 2 * width, 4 * width, 4 * width])
        self.encoder = nn.Sequential(
            *(part for pair in steps for part in (nn.Conv2d(*pair, 3, 2, 1), activation())),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(4 * width, 2 * STYLE_SIZE),
        )

    def encode(self, images: Float[Tensor, "b 3 h w"]) -> tuple[Tensor, Tensor]:
        """The style's mean and log variance."""
        mean, log_variance = self.encoder(resize(images, STYLE_SIDE)).float().chunk(2, dim=1)
        return 4 * mean, log_variance

    def forward(self, layout: Int[Tensor, "b h w"], style: Tensor) -> Float[Tensor, "b 3 h w"]:
        painted = self.classes.paint(layout)
        levels = [F.adaptive_avg_pool2d(painted, self.side // 2)]
        for _ in self.blocks[1:]:
            levels.append(F.avg_pool2d(levels[-1], 2))
        features = self.seed(style).unflatten(1, (4, 4, -1)).permute(0, 3, 1, 2)
        for block, level in zip(self.blocks, levels[::-1], strict=True):
            features = block(features, level, style)
        features = F.interpolate(features, layout.shape[1:], mode="bilinear")
        return self.colours(self.last(features, painted, style)).float().tanh()

    @torch.inference_mode()
    def style_of(self, photo: np.ndarray | None, seed: int = 0) -> Tensor:
        """Taken from the photo, or else drawn."""
        if photo is None:
            drawn = np.random.default_rng(seed).standard_normal((1, STYLE_SIZE), np.float32)
            return torch.tensor(drawn, device=device_of(self))
        small = stretch_smooth(photo, STYLE_SIDE, STYLE_SIDE)
        return self.encode(to_signed(torch.tensor(small[None], device=device_of(self))))[0]

    @torch.inference_mode()
    def picture(self, layout: np.ndarray, style: Tensor) -> np.ndarray:
        size = (min(side, MAX_SIDE) for side in layout.shape)
        ids = torch.tensor(stretch_nearest(layout, *size)[None], device=style.device).long()
        image = (self(ids, style)[0].permute(1, 2, 0) * 127.5 + 128).clamp(0, 255).byte()
        return stretch_smooth(image.cpu().numpy(), *layout.shape)

    def save(self, path: Path) -> None:
        save_network(self, path, "spade", width=self.width, side=self.side)

    @classmethod
    def load(cls, path: Path | str | None = None) -> "Spade":
        tensors, about = read_network(path, "spade")
        with must_fit(path, "this release's spade network"):
            network = cls(about["width"], about["side"])
            network.load_state_dict(tensors)
        return network.to(best_device()).eval()
