"""The paper's full model: object context, object layout generation, and composition."""

from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from viewshift.model.base import LayoutModel, Losses, SoftLayout
from viewshift.model.batch import Cameras, Query, Target
from viewshift.model.blocks.layers import camera_code, layout_loss, resize_ids
from viewshift.model.blocks.objects import Cutouts, ObjectSet, masks_of
from viewshift.model.config import ModelConfig
from viewshift.model.paper.composition import Composer
from viewshift.model.paper.context import ObjectContext
from viewshift.model.paper.generation import Generated, ObjectGenerator
from viewshift.model.paper.overlap import class_misses, object_misses
from viewshift.model.paper.plane import PlaneStart

OBJECT_OVERLAP, CLASS_OVERLAP, ENTROPY_BESIDE_OVERLAP = 3.0, 2.0, 0.25


class PaperModel(LayoutModel):
    takes_any_size = True
    added_later = ("composer.refiner.doubt.",)

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.context: nn.Module = ObjectContext(config)
        self.generator = ObjectGenerator(config.width)
        self.composer = Composer(config)
        self.plane = PlaneStart(config.width) if "plane" in config.additions else None

    def generate(
        self,
        classes: Int[Tensor, "b n"],
        source: Cutouts,
        valid: Bool[Tensor, "b n"],
        cameras: Cameras,
    ) -> Generated:
        """Each object in the new view. No tensor here has the image's size."""
        camera = camera_code(cameras.pose, cameras.source, cameras.target)
        codes = self.context(classes, source.boxes, source.crops, camera, valid)
        # Padding is a third of a batch, so the rest works on the real objects alone.
        at = valid.nonzero().unbind(1)
        codes, start = codes[at], Cutouts(source.boxes[at], source.crops[at])
        if self.plane:
            codes, start = self.plane(codes, start, cameras, at[0])
        parts = vars(self.generator(codes, start.boxes, start.crops)).values()
        return Generated(*(p.new_zeros(valid.shape + p.shape[1:]).index_put(at, p) for p in parts))

    def compose(
        self, objects: ObjectSet, cameras: Cameras, side: int
    ) -> tuple[Generated, Float[Tensor, "b n side side"]]:
        """The logits are over the objects."""
        source = Cutouts.of(objects.masks)
        generated = self.generate(objects.classes, source, objects.valid, cameras)
        strength = objects.valid.float()
        if self.config.loss.presence:
            strength = strength * generated.presence_logits.sigmoid()
        masks = generated.pasted(side, strength)
        return generated, self.composer(masks, objects.classes, objects.valid)

    def object_losses(
        self, generated: Generated, truth: Cutouts, valid: Bool[Tensor, "b n"]
    ) -> dict[str, Tensor]:
        sums = generated.losses(truth, valid, self.config.loss)
        if "overlap" in self.config.additions:
            at = (valid & (truth.boxes[..., 2] > 0)).nonzero().unbind(1)
            present = Cutouts(truth.boxes[at], truth.crops[at])
            misses = object_misses(generated.boxes[at], generated.mask_logits[at], present)
            sums["overlap"] = OBJECT_OVERLAP * misses.sum()
        return {name: total / len(valid) for name, total in sums.items()}

    def losses(self, query: Query, target: Target) -> Losses:
        objects, weights = ObjectSet.from_maps(query.instances, query.layout), self.config.loss
        # Half the size is enough for the losses on the whole layout, at a quarter of the cost.
        generated, logits = self.compose(objects, query.cameras, query.layout.shape[-1] // 2)
        truth = Cutouts.of(masks_of(target.instances, objects.ids))
        terms = self.object_losses(generated, truth, objects.valid)
        shares = logits.softmax(dim=1)
        if weights.layout:
            labels = resize_ids(target.layout, logits.shape[-1]).flatten(1)
            whole = layout_loss(shares.flatten(2), objects.classes, labels)
            if "overlap" in self.config.additions:
                misses = class_misses(shares.flatten(2), objects.classes, labels)
                whole = ENTROPY_BESIDE_OVERLAP * whole + CLASS_OVERLAP * misses
            terms["layout"] = weights.layout * whole
        return Losses(terms, SoftLayout(shares, objects.classes))

    def predict(self, query: Query) -> Tensor:
        return self.predict_objects(query)[0]

    def predict_objects(self, query: Query) -> tuple[Tensor, Tensor]:
        objects = ObjectSet.from_maps(query.instances, query.layout)
        winners = self.compose(objects, query.cameras, query.layout.shape[-1])[1].max(dim=1).indices
        classes, ids = (
            values.gather(1, winners.flatten(1)).view_as(winners)
            for values in (objects.classes, objects.ids.clamp(min=0))
        )
        return classes, ids
