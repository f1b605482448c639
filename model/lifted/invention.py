"""Objects that the source never showed: where one may stand, what it is, and its shape."""

from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn import functional as F

from viewshift.core.labels.vocabulary import CLASS_COUNT, IS_STUFF
from viewshift.model.blocks.layers import ClassEmbedding, mlp
from viewshift.model.blocks.objects import Cutouts, ObjectSet, boxes_of
from viewshift.model.config import ModelConfig
from viewshift.model.paper.generation import Generated, ObjectGenerator

CLASS_SIZE, MASK_SIDE = 32, 16
FIRST_SIZE = 0.2
MIN_AREA = 0.003
UNLIKELY_CLASS = 0.25
"""Classes less likely than this share of the likeliest are never drawn."""


@dataclass(frozen=True)
class Invented:
    class_id: int
    box: np.ndarray
    mask: np.ndarray
    """Shares in 0-1, within the box."""


class Inventor(nn.Module):
    """Each cell of a coarse grid may hold the centre of one new thing."""

    def __init__(self, config: ModelConfig, features: int) -> None:
        super().__init__()
        self.weights = config.loss
        self.cell = mlp(features, config.width, 1 + CLASS_COUNT)
        self.classes = ClassEmbedding(CLASS_SIZE)
        self.code = mlp(features + CLASS_SIZE, config.width, config.width)
        self.generator = ObjectGenerator(config.width)

    def _cells(self, features: Float[Tensor, "*cells g"]) -> tuple[Tensor, Tensor]:
        """The logit of a centre in each cell (rare, so it starts low), and those of its class."""
        logits = self.cell(features)
        return logits[..., 0] - 3, logits[..., 1:]

    def _shapes(self, features: Tensor, classes: Tensor, cells: Tensor, side: int) -> Generated:
        centres = (cells + 0.5) / side
        boxes = torch.cat([centres, torch.full_like(centres, FIRST_SIZE)], dim=-1)
        codes = self.code(torch.cat([features, self.classes(classes)], dim=-1))
        return self.generator(codes, boxes, boxes.new_full((len(boxes), MASK_SIDE, MASK_SIDE), 0.5))

    def loss(
        self, features: Float[Tensor, "b g s s"], objects: ObjectSet, hole: Bool[Tensor, "b h w"]
    ) -> Tensor:
        """Learn from the target's things that lie wholly in holes."""
        side, cells_last = features.shape[-1], features.permute(0, 2, 3, 1)
        area, hidden = (
            objects.masks.mean(dim=(2, 3)),
            (objects.masks * hole[:, None]).mean(dim=(2, 3)),
        )
        things = ~torch.tensor(IS_STUFF, device=hole.device)[objects.classes]
        new = things & (area > MIN_AREA) & (hidden > 0.9 * area)
        view, masks, classes = new.nonzero()[:, 0], objects.masks[new], objects.classes[new]
        cells = (boxes_of(masks)[:, :2] * side).long()
        at = (view, cells[:, 1], cells[:, 0])
        centre_logits, class_logits = self._cells(cells_last)
        centres = torch.zeros_like(centre_logits)
        centres[at] = 1
        total = F.binary_cross_entropy_with_logits(centre_logits, centres, reduction="sum")
        if len(view):
            shapes = self._shapes(cells_last[at], classes, cells, side).losses(
                Cutouts.of(masks, MASK_SIDE), new[new], self.weights
            )
            named = F.cross_entropy(class_logits[at], classes, reduction="sum")
            total = total + named + 3 * (shapes["mask"] + shapes["box"])
        return total / len(features)

    def sample(
        self, features: Float[Tensor, "g s s"], allowed: np.ndarray, rng: np.random.Generator
    ) -> list[Invented]:
        """`allowed` says which cells of the grid may hold a centre."""
        cells_last = features.permute(1, 2, 0)
        centre_logits, class_logits = self._cells(cells_last)
        drawn = allowed & (rng.random(allowed.shape) < centre_logits.sigmoid().cpu().numpy())
        invented = []
        for row, column in rng.permutation(np.argwhere(drawn)):
            odds = class_logits[row, column].double().softmax(dim=0).cpu().numpy() * ~IS_STUFF
            odds *= odds > UNLIKELY_CLASS * odds.max()
            class_id = int(rng.choice(CLASS_COUNT, p=odds / odds.sum()))
            about = torch.tensor([[class_id, column, row]], device=features.device)
            shape = self._shapes(
                cells_last[None, row, column], about[:, 0], about[:, 1:], len(allowed)
            )
            mask = shape.mask_logits[0].sigmoid().cpu().numpy()
            invented.append(Invented(class_id, shape.boxes[0].cpu().numpy(), mask))
        return invented
