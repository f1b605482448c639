"""The object layout composition module (section 3.4): occlusion, then four refinement blocks."""

from itertools import pairwise

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from viewshift.core.runtime.device import in_float32
from viewshift.model.blocks.layers import ClassEmbedding, conv, resize, zeroed
from viewshift.model.config import ModelConfig
from viewshift.model.paper.order import OrderNet

CLASS_SIZE, FIRST_SIDE = 7, 8
FLOOR, DOUBT_GAIN = 1e-3, 2.0


@in_float32
def occlude(
    masks: Float[Tensor, "b n h w"], in_front: Float[Tensor, "b n n"]
) -> Float[Tensor, "b n h w"]:
    """w_i = m_i * prod_j (1 - m_j) ** p_ji.

    That is m_i * prod_j (1 - m_j p_ji) wherever p is 0 or 1, at the cost of one matrix product.
    Masks stop short of 1, so a cycle of orders cannot zero every weight.
    """
    others = in_front * (1 - torch.eye(in_front.shape[1], device=in_front.device))
    clear = others.mT @ torch.log1p(-0.97 * masks).flatten(2)
    return masks * clear.exp().view_as(masks)


def _log(weights: Tensor) -> Tensor:
    return (weights + FLOOR).log()


class Refiner(nn.Module):
    """Each block enlarges the last one's features, and convolves them with the coarse layout."""

    def __init__(self, width: int) -> None:
        super().__init__()
        channels = [0, width // 2, 3 * width // 8, width // 4, width // 8]
        self.classes = ClassEmbedding(CLASS_SIZE)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                conv(before + CLASS_SIZE + 1, after), *([conv(after, after)] * (level < 2))
            )
            for level, (before, after) in enumerate(pairwise(channels))
        )
        self.keys = nn.Sequential(ClassEmbedding(32), zeroed(nn.Linear(32, channels[-1])))
        self.doubt = zeroed(nn.Linear(32, 1))

    def forward(
        self, masks: Tensor, weights: Float[Tensor, "b n h w"], classes: Int[Tensor, "b n"]
    ) -> Float[Tensor, "b n h w"]:
        """Each object's log weight, corrected."""
        vectors = torch.cat([self.classes(classes), torch.ones_like(classes[..., None])], dim=-1)
        coarse = torch.einsum("bnhw,bnc->bhwc", weights, vectors).permute(0, 3, 1, 2)
        features: list[Tensor] = []
        for level, block in enumerate(self.blocks):
            side = FIRST_SIDE << level
            features = [
                block(torch.cat([resize(part, side) for part in (coarse, *features)], dim=1))
            ]
        finest, logits = resize(features[0], weights.shape[-1]), _log(weights)
        # A predicted mask is the part that shows, so to hide it again by order may be too much.
        doubt = DOUBT_GAIN * self.doubt(self.keys[0](classes))[..., None]
        logits = logits + doubt * (_log(masks) - logits)
        return logits + torch.einsum("bchw,bnc->bnhw", finest, self.keys(classes))


class Composer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.order_net = OrderNet().requires_grad_(False) if config.order_net else None
        self.refiner = Refiner(config.width) if config.refine else None

    def forward(self, masks: Float[Tensor, "b n h w"], classes: Tensor, valid: Tensor) -> Tensor:
        """Logits over the objects. A hole goes to whichever the refiner favours."""
        weights = (
            occlude(masks, self.order_net.in_front(masks, classes)) if self.order_net else masks
        )
        logits = self.refiner(masks, weights, classes) if self.refiner else _log(weights)
        return logits - 1e4 * ~valid[..., None, None]
