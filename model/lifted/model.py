"""The lifted model: predict depth, move what is seen exactly, and complete the rest."""

import numpy as np
import torch
from torch import Tensor

from viewshift.core.geometry.warp import fill_nearest
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.regions import number_objects
from viewshift.core.labels.vocabulary import IS_STUFF
from viewshift.model.base import LayoutModel, Losses
from viewshift.model.batch import Query, Target
from viewshift.model.blocks.layers import layout_loss, resize_ids
from viewshift.model.blocks.objects import Cutouts, ObjectSet, masks_of
from viewshift.model.blocks.pixels import SIDE
from viewshift.model.config import ModelConfig
from viewshift.model.lifted.completion import MASK_SIDE, Completer
from viewshift.model.lifted.depth import DepthNet, depth_loss, to_depth
from viewshift.model.lifted.invention import Inventor
from viewshift.model.lifted.moving import class_table, moved_layout
from viewshift.model.lifted.partial import PartialViews
from viewshift.model.lifted.surface import Surface

GIVEN_DEPTH_SHARE, GIVEN_DEPTH_SIDE = 0.6, 128
CUT_OUT_SHARE = 0.15
PIXELS_PER_VIEW = 640
SEEN_WEIGHT, THING_WEIGHT = 0.1, 1.5
DEPTH_WEIGHT, HOLE_DEPTH_WEIGHT, OBJECT_WEIGHT, INVENTION_WEIGHT = 6.0, 2.0, 0.15, 0.03


class LiftedModel(LayoutModel):
    accepts_depth = True

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.depth_net = DepthNet(config)
        self.completer = Completer(config)
        self.inventor = Inventor(config, self.completer.pixels.coarse_outputs)

    def losses(self, query: Query, target: Target) -> Losses:
        maps = (
            query.layout,
            query.instances,
            query.depth,
            target.layout,
            target.instances,
            target.depth,
        )
        layout, instances, depth, truth, true_instances, true_depth = (
            resize_ids(m, SIDE) for m in maps
        )
        log_depth = self.depth_net(layout, instances, query.intrinsics)
        # The completer must cope with the holes that either kind of depth leaves.
        given = (torch.rand(len(depth), device=self.device) < GIVEN_DEPTH_SHARE) & (
            depth > 0
        ).flatten(1).any(dim=1)
        views = self._moved(
            query, torch.where(given[:, None, None], depth, to_depth(log_depth.detach()))
        )
        things = ~torch.tensor(IS_STUFF, device=self.device)[truth]
        weights = torch.where(views.hole, 1, SEEN_WEIGHT) * torch.where(things, THING_WEIGHT, 1)
        pixels = torch.multinomial(weights.flatten(1), PIXELS_PER_VIEW, replacement=True)
        completed = self.completer(views, pixels)
        answers = truth.flatten(1).gather(1, pixels)
        importance = weights.mean(dim=(1, 2))[:, None]
        in_view = views.valid & (views.distance == 0).flatten(2).any(dim=2)
        whole = completed.whole_objects.losses(
            Cutouts.of(masks_of(true_instances, views.ids), MASK_SIDE), in_view, self.config.loss
        )
        unseen = views.hole & (true_depth > 0) & given[:, None, None]
        error = (completed.log_depth - true_depth.clamp(min=1e-3).log()).abs()
        new_objects = ObjectSet.from_maps(true_instances, truth)
        return Losses(
            {
                "depth": DEPTH_WEIGHT * depth_loss(log_depth, depth),
                "layout": self.config.loss.layout
                * layout_loss(completed.logits.softmax(dim=1), views.classes, answers, importance),
                "hole_depth": HOLE_DEPTH_WEIGHT
                * (error * unseen).sum()
                / unseen.sum().clamp(min=1),
                "box": OBJECT_WEIGHT * whole["box"] / len(depth),
                "mask": OBJECT_WEIGHT * whole["mask"] / len(depth),
                "invention": INVENTION_WEIGHT
                * self.inventor.loss(completed.coarse_features, new_objects, views.hole),
            }
        )

    def _moved(self, query: Query, depths: Tensor) -> PartialViews:
        canvases, tables = [], []
        arrays = (
            query.layout,
            query.instances,
            depths,
            query.intrinsics,
            query.target_intrinsics,
            query.pose,
        )
        for layout, instances, depth, lens, target_lens, pose in zip(
            *(a.cpu().numpy() for a in arrays), strict=True
        ):
            surface = Surface.lift(instances, fill_nearest(depth, depth > 0), lens)
            canvas = surface.draw(target_lens, pose, (SIDE, SIDE))
            if torch.rand(()) < CUT_OUT_SHARE:
                # Teaches it what lies behind an object.
                top, left, height, width = (
                    torch.rand(4) * torch.tensor([0.8, 0.8, 0.5, 0.5]) * SIDE
                ).int()
                canvas.ids[top : top + height, left : left + width] = -1
            canvases.append(canvas)
            tables.append(class_table(layout, instances))
        return PartialViews.of(canvases, tables, query.target_intrinsics)

    @torch.inference_mode()
    def depth_of(self, layout: np.ndarray, lens: np.ndarray) -> np.ndarray:
        """On the networks' grid."""
        maps = (
            torch.tensor(stretch_nearest(one, SIDE, SIDE)[None], device=self.device).long()
            for one in (layout, number_objects(layout))
        )
        lenses = torch.tensor(lens[None], dtype=torch.float32, device=self.device)
        return to_depth(self.depth_net(*maps, lenses))[0].cpu().numpy()

    def predict(self, query: Query) -> Tensor:
        arrays = (query.layout, query.depth, query.intrinsics, query.target_intrinsics, query.pose)
        layouts, networks = [], (self.completer, self.inventor)
        for layout, depth, lens, target_lens, pose in zip(
            *(a.cpu().numpy() for a in arrays), strict=True
        ):
            if (known := depth > 0).any():
                depth = fill_nearest(depth / np.median(depth[known]), known)
                depth = stretch_nearest(depth, GIVEN_DEPTH_SIDE, GIVEN_DEPTH_SIDE)
            else:
                depth = self.depth_of(layout, lens)
            instances = number_objects(layout)
            surface, classes = Surface.lift(instances, depth, lens), class_table(layout, instances)
            layouts.append(moved_layout(networks, surface, classes, target_lens, pose))
        return torch.from_numpy(np.stack(layouts)).long().to(self.device)
