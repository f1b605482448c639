"""Object layout generation (section 3.3): a box, a mask and a presence for each object."""

from dataclasses import dataclass

from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.model.blocks.layers import activation, mlp, rescale, zeroed
from viewshift.model.blocks.objects import Cutouts, paste
from viewshift.model.blocks.pixels import stack_maps
from viewshift.model.config import LossWeights

SEED_SIDE, SEED_CHANNELS = 8, 8
BOX_STEP = 0.2


@dataclass
class Generated:
    boxes: Float[Tensor, "*n 4"]
    mask_logits: Float[Tensor, "*n m m"]
    presence_logits: Float[Tensor, " *n"]

    def pasted(self, side: int, strength: Tensor) -> Float[Tensor, "*n side side"]:
        return paste(self.mask_logits.sigmoid() * strength[..., None, None], self.boxes, side)

    def losses(
        self, truth: Cutouts, valid: Bool[Tensor, " *n"], weights: LossWeights
    ) -> dict[str, Tensor]:
        """Equations 4 and 5, summed over the objects. Those that left the view have no box."""
        present, true_crops = valid & (truth.boxes[..., 2] > 0), truth.crops.clamp(0, 1)
        mask = F.binary_cross_entropy_with_logits(self.mask_logits, true_crops, reduction="none")
        box = (self.boxes - truth.boxes).abs().sum(dim=-1)
        presence = F.binary_cross_entropy_with_logits(
            self.presence_logits, present.float(), reduction="none"
        )
        return {
            "mask": weights.mask * (mask.mean(dim=(-2, -1)) * present).sum(),
            # With no presence output, an absent object's box is zeros, as in the paper.
            "box": weights.box * (box * (present if weights.presence else valid)).sum(),
            "presence": weights.presence * (presence * valid).sum(),
        }


class ObjectGenerator(nn.Module):
    """Both branches predict the change from the box and the mask that they are given."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.box = mlp(width, width, 4, start_at_zero=True)
        self.presence = mlp(width, width // 2, 1)
        self.seed = nn.Linear(width, SEED_CHANNELS * SEED_SIDE**2)
        self.mask = nn.Sequential(
            nn.Conv2d(SEED_CHANNELS + 1, 16, 3, padding=1),
            activation(),
            nn.Conv2d(16, 16, 3, padding=1),
            activation(),
            zeroed(nn.Conv2d(16, 8, 3, padding=1)),
            nn.PixelShuffle(2),
        )

    def forward(
        self,
        codes: Float[Tensor, "*n width"],
        boxes: Float[Tensor, "*n 4"],
        crops: Float[Tensor, "*n m m"],
    ) -> Generated:
        side = crops.shape[-1]
        given = 2 * crops.reshape(-1, 1, side, side) - 1
        seed = self.seed(codes).reshape(-1, SEED_CHANNELS, SEED_SIDE, SEED_SIDE)
        coarse = self.mask(stack_maps(seed, rescale(given, SEED_SIDE)))
        change, trust = (rescale(part, side) for part in coarse.split(1, dim=1))
        logits = (change + (2 + trust) * given).reshape(crops.shape)
        return Generated(
            boxes + BOX_STEP * self.box(codes), logits, 2 + self.presence(codes)[..., 0]
        )
