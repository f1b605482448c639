"""OrderNet: which of two objects is in front (section 3.4). It is trained first, then frozen."""

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from viewshift.model.blocks.layers import ClassEmbedding, activation, mlp, resize

SIDE, CLASS_SIZE = 32, 4
MIN_OVERLAP = 0.2
"""In pixels at `SIDE`. Where masks do not meet, their order changes nothing."""


class OrderNet(nn.Module):
    """VGG-style: stacks of 3x3 convolutions between poolings, then dense layers."""

    def __init__(self) -> None:
        super().__init__()
        self.classes = ClassEmbedding(CLASS_SIZE)
        layers: list[nn.Module] = [nn.Conv2d(2 * CLASS_SIZE, 16, 3, 2, 1), activation()]
        for inputs, outputs in ((16, 16), (16, 32), (32, 32)):
            layers += [nn.Conv2d(inputs, outputs, 3, padding=1), activation(), nn.MaxPool2d(2)]
        self.features = nn.Sequential(*layers, nn.Flatten())
        self.score = mlp(32 * 4 + 2 * CLASS_SIZE, 64, 64, 1)

    def forward(
        self, masks: Float[Tensor, "p 2 32 32"], classes: Int[Tensor, "p 2"]
    ) -> Float[Tensor, " p"]:
        """The logit that the first is in front. Swapping the two negates it."""
        vectors = self.classes(torch.cat([classes, classes.flip(1)]))
        layouts = torch.cat([masks, masks.flip(1)])[:, :, None] * vectors[..., None, None]
        features = self.features(
            layouts.flatten(1, 2).contiguous(memory_format=torch.channels_last)
        )
        ahead, behind = self.score(torch.cat([features, vectors.flatten(1)], dim=1)).chunk(2)
        return (ahead - behind)[:, 0]

    @torch.no_grad()
    def in_front(
        self, masks: Float[Tensor, "b n h w"], classes: Int[Tensor, "b n"]
    ) -> Float[Tensor, "b n n"]:
        """p[i, j]: the chance that i hides j."""
        small = resize(masks, SIDE)
        solid = (small * (small > 0.2)).flatten(2)
        view, i, j = ((solid @ solid.mT).triu(1) > MIN_OVERLAP).nonzero().unbind(1)
        both = torch.stack([i, j], dim=1)
        logits = masks.new_zeros(*classes.shape, classes.shape[1])
        if len(view):
            at = (view[:, None], both)
            logits[view, i, j] = self(small[at], classes[at]).to(logits.dtype)
        return (logits - logits.mT).sigmoid()
