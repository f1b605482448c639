"""The layout discriminator: a contestant's adversary, and, trained apart, the judge for FID."""

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.parametrizations import spectral_norm

from viewshift.model.base import SoftLayout
from viewshift.model.blocks.layers import ClassEmbedding, activation, resize, resize_ids

CLASS_SIZE, SIDE, FEATURES = 8, 64, 64


class Discriminator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.classes = ClassEmbedding(CLASS_SIZE)
        layers: list[nn.Module] = []
        for inputs, outputs in ((CLASS_SIZE, 16), (16, 32), (32, FEATURES)):
            layers += [spectral_norm(nn.Conv2d(inputs, outputs, 4, 2, 1)), activation()]
        self.convolutions = nn.Sequential(*layers)
        self.verdict = nn.Linear(FEATURES, 1)

    def features(self, layout: Int[Tensor, "b h w"] | SoftLayout) -> Float[Tensor, "b 64"]:
        """The last convolution's output, pooled."""
        table = F.normalize(self.classes.table(), dim=1) * 2
        if isinstance(layout, SoftLayout):
            painted = torch.einsum("bkhw,bkc->bhwc", layout.shares, table[layout.classes])
        else:
            painted = F.embedding(resize_ids(layout, SIDE), table)
        return self.convolutions(resize(painted.permute(0, 3, 1, 2), SIDE)).mean(dim=(2, 3))

    def forward(self, layout: Int[Tensor, "b h w"] | SoftLayout) -> Float[Tensor, " b"]:
        """The logit that the layout is real."""
        return self.verdict(self.features(layout))[:, 0]

    def loss(self, real: Tensor, fake: Tensor | SoftLayout) -> Tensor:
        return F.softplus(-self(real)).mean() + F.softplus(self(fake)).mean()
