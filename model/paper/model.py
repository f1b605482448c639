"""The paper's full model: object context, object layout generation, and composition."""

from torch import Tensor, nn

from viewshift.model.base import LayoutModel, Losses, SoftLayout
from viewshift.model.batch import Query, Target
from viewshift.model.blocks.layers import camera_code, layout_loss, resize_ids
from viewshift.model.blocks.objects import ObjectSet, boxes_of, crop, masks_of
from viewshift.model.config import ModelConfig
from viewshift.model.paper.composition import Composer
from viewshift.model.paper.context import ObjectContext
from viewshift.model.paper.generation import Generated, ObjectGenerator

MASK_SIDE = 32


class PaperModel(LayoutModel):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.context: nn.Module = ObjectContext(config)
        self.generator = ObjectGenerator(config.width)
        self.composer = Composer(config)

    def forward(self, query: Query, side: int) -> tuple[ObjectSet, Generated, Tensor]:
        """The logits are over the objects, on a grid of the given side."""
        objects = ObjectSet.from_maps(query.instances, query.layout)
        boxes = boxes_of(objects.masks)
        crops = crop(objects.masks, boxes, MASK_SIDE)
        camera = camera_code(query.pose, query.intrinsics, query.target_intrinsics)
        codes = self.context(objects.classes, boxes, crops, camera, objects.valid)
        generated = self.generator(codes, boxes, crops)
        strength = objects.valid.float()
        if self.config.loss.presence:
            strength = strength * generated.presence_logits.sigmoid()
        masks = generated.pasted(side, strength)
        return objects, generated, self.composer(masks, objects.classes, objects.valid)

    def losses(self, query: Query, target: Target) -> Losses:
        # Half the size is enough for the losses on the whole layout, at a quarter of the cost.
        objects, generated, logits = self(query, query.layout.shape[-1] // 2)
        weights = self.config.loss
        sums = generated.losses(masks_of(target.instances, objects.ids), objects.valid, weights)
        terms = {name: total / len(logits) for name, total in sums.items()}
        shares = logits.softmax(dim=1)
        if weights.layout:
            truth = resize_ids(target.layout, logits.shape[-1]).flatten(1)
            terms["layout"] = weights.layout * layout_loss(
                shares.flatten(2), objects.classes, truth
            )
        return Losses(terms, SoftLayout(shares, objects.classes))

    def predict(self, query: Query) -> Tensor:
        objects, _, logits = self(query, query.layout.shape[-1])
        winners = logits.max(dim=1).indices
        return objects.classes.gather(1, winners.flatten(1)).view_as(winners)
