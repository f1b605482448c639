"""Factored3D's whole network: a picture and its boxes in, the room and each object out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.ops import roi_align

from viewshift.apps.factored import coding, modules
from viewshift.apps.factored.averages import ClassAverages, solid
from viewshift.apps.factored.modules import BOX_FEATURES, FEATURES, INPUT_SIZE, ROI_SIDE, dense
from viewshift.apps.factored.records import MIN_AREA, FactoredScene, Things
from viewshift.core.geometry import pinhole
from viewshift.core.geometry.pinhole import Intrinsics
from viewshift.core.io.images import stretch_nearest, stretch_smooth
from viewshift.core.io.weights import must_fit
from viewshift.core.labels.regions import describe_objects, split_objects
from viewshift.core.labels.vocabulary import CLASS_COUNT, IDS, IS_STUFF
from viewshift.core.runtime.device import best_device
from viewshift.model.blocks.layers import ClassEmbedding, device_of, to_signed, zeroed
from viewshift.model.packaged import read_network, save_network
from viewshift.pipeline.annotation.cleanup import remove_specks
from viewshift.pipeline.annotation.config import CleanConfig

INPUTS, CLASS_SIZE, BOX_CUES = 8, 32, 10


def _pixel_codes() -> np.ndarray:
    """Three channels for the layout: whether a pixel is a thing, floor or ceiling, and which."""
    level = np.zeros(CLASS_COUNT)
    level[[IDS["floor"], IDS["rug"]]], level[IDS["ceiling"]] = -1, 1
    which = ~IS_STUFF * np.sin(2.4 * np.arange(CLASS_COUNT))
    return np.column_stack([~IS_STUFF, level, which]).astype(np.float32)


_CODES = _pixel_codes()


@dataclass(frozen=True)
class Query:
    image: np.ndarray
    layout: np.ndarray
    intrinsics: Intrinsics
    classes: np.ndarray
    boxes: np.ndarray

    @classmethod
    def with_own_boxes(cls, image: np.ndarray, layout: np.ndarray, lens: Intrinsics) -> "Query":
        """Its boxes are the cleaned layout's things."""
        layout = remove_specks(stretch_nearest(layout, *INPUT_SIZE), CleanConfig().min_area)
        ids, classes, boxes = describe_objects(instances := split_objects(layout), layout)
        kept = ~IS_STUFF[classes] & (np.bincount(instances.ravel())[ids] >= MIN_AREA * layout.size)
        return cls(image, layout, lens, classes[kept], boxes[kept])


@dataclass
class Outputs:
    log_inverse_depth: Tensor
    up: Tensor
    """For each picture. The rest is for each box of all the pictures."""
    rows: Tensor
    shape_codes: Tensor
    log_sizes: Tensor
    translations: Tensor
    turn_logits: Tensor
    foreground_logits: Tensor


class Factored3D(nn.Module):
    def __init__(self, width: int, averages: ClassAverages, fetch: bool = False) -> None:
        super().__init__()
        self.width, self.averages = width, averages
        self.classes = ClassEmbedding(CLASS_SIZE)
        self.layout = modules.LayoutModule(INPUTS, width)
        self.coarse, self.fine = (modules.resnet(INPUTS, width, blocks, fetch) for blocks in (4, 3))
        # In a reduced network, the two that look at the whole picture see it at half the size.
        self.shrink = 1 if width == modules.FULL_WIDTH else 2
        self.coarse_head = dense(8 * width * 4 * 8 // self.shrink**2, FEATURES, FEATURES)
        self.fine_head = dense((4 * width + 1) * ROI_SIDE**2, FEATURES, FEATURES)
        self.box = dense(BOX_CUES + ROI_SIDE**2, BOX_FEATURES, BOX_FEATURES, BOX_FEATURES)
        self.joint = dense(2 * FEATURES + BOX_FEATURES + CLASS_SIZE, FEATURES, FEATURES)
        self.tilt, self.pose = (
            zeroed(nn.Linear(FEATURES, 2)),
            zeroed(nn.Linear(FEATURES, 8 + coding.BINS)),
        )
        self.shape_code, self.shape = (
            nn.Linear(FEATURES, modules.SHAPE_CODE),
            modules.ShapeDecoder(width),
        )

    def forward(self, queries: Sequence[Query]) -> Outputs:
        def tensor(arrays: Sequence[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.concatenate(arrays)).to(device_of(self))

        maps = self._maps(queries)
        whole = F.avg_pool2d(maps, self.shrink)
        room, coarse = self.layout(whole), self.coarse_head(self.coarse(whole)[0].flatten(1))
        view = tensor([np.full(len(query.boxes), at) for at, query in enumerate(queries)])
        cx, cy, height, width = tensor([query.boxes for query in queries]).float().unbind(1)
        corners = torch.stack([cx - width / 2, cy - height / 2, cx + width / 2, cy + height / 2], 1)

        def pooled(features: Tensor) -> Tensor:
            pixels = corners * corners.new_tensor(features.shape[:1:-1]).repeat(2)
            regions = torch.cat([view[:, None], pixels], dim=1)
            return roi_align(features.float(), regions, ROI_SIDE, 1, 2, aligned=True).flatten(1)

        behind = pooled(room.detach())
        classes = tensor([query.classes for query in queries])
        cues = tensor([coding.box_cues(query.boxes, query.intrinsics) for query in queries]).float()
        relief = 4 * (behind - behind.mean(dim=1, keepdim=True))
        parts = [
            coarse[view],
            self.fine_head(torch.cat([pooled(self.fine(maps)[0]), relief], dim=1)),
            self.box(torch.cat([cues, behind + 1.2], dim=1)),
            self.classes(classes),
        ]
        features, rows = self.joint(torch.cat(parts, dim=1)), self.averages.rows[classes]
        change, trust, foreground, turns = (
            self.pose(features).float().split([6, 1, 1, coding.BINS], 1)
        )
        log_sizes, across, log_distance = (self.averages.numbers[rows] + 0.3 * change).split(
            [3, 2, 1], 1
        )
        # Much of a room hangs on its walls or stands against them, and so is as far as they are.
        sight = (cues[:, :2] + cues[:, 2:4]) / 4
        wall = sight.square().sum(dim=1, keepdim=True).log1p() / 2 - behind.mean(
            dim=1, keepdim=True
        )
        log_distance = log_distance + trust.sigmoid() * (wall - self.averages.numbers[rows, 5:])
        tilt = 0.1 * self.tilt(coarse).float()
        up = self.averages.up + torch.stack([tilt[:, 0], 0 * tilt[:, 0], tilt[:, 1]], dim=1)
        translations = torch.cat([across, log_distance.exp()], dim=1)
        return Outputs(
            room[:, 0],
            up,
            rows,
            self.shape_code(features),
            log_sizes,
            translations,
            turns,
            foreground[:, 0],
        )

    def _maps(self, queries: Sequence[Query]) -> Tensor:
        """The picture, its layout, and each pixel's ray, which is how a lens enters."""
        centres = pinhole.pixel_centres(*INPUT_SIZE).astype(np.float32)
        columns = (
            [stretch_smooth(np.ascontiguousarray(query.image), *INPUT_SIZE) for query in queries],
            [_CODES.take(stretch_nearest(query.layout, *INPUT_SIZE), 0) for query in queries],
            [
                pinhole.rays(centres, query.intrinsics.astype(np.float32))[..., :2]
                for query in queries
            ],
        )
        images, layouts, rays = (torch.from_numpy(np.stack(c)).to(device_of(self)) for c in columns)
        maps = [to_signed(images).permute(0, 2, 3, 1), layouts, 2 * rays]
        # Three networks read this, so it takes their precision once.
        kind = images.device.type
        dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32
        return torch.cat([one.to(dtype) for one in maps], dim=3).permute(0, 3, 1, 2)

    def shape_logits(self, codes: Tensor, rows: Tensor) -> Tensor:
        return (self.averages.shapes[rows] / 255).logit(eps=0.01) + self.shape(codes)

    @torch.inference_mode()
    def predict(self, query: Query) -> tuple[FactoredScene, np.ndarray]:
        """An object for every box, and the chance that each box really holds one."""
        found = self.eval()([query])
        up, lens, boxes = found.up[0].cpu().numpy(), query.intrinsics, query.boxes
        turns = coding.likeliest_turns(found.turn_logits.softmax(dim=1).cpu().numpy())
        things = Things(
            query.classes,
            boxes,
            found.log_sizes.exp().cpu().numpy(),
            coding.decode_turns(turns, up),
            coding.decode_translations(found.translations.cpu().numpy(), boxes, lens),
            solid(self.shape_logits(found.shape_codes, found.rows).sigmoid().cpu().numpy()),
        )
        room = F.interpolate(found.log_inverse_depth[None], None, self.shrink, "bilinear")
        # Up-convolutions leave a chequer pattern, which a mesh's shading would show.
        room_depth = np.exp(-cv2.GaussianBlur(room[0, 0].cpu().numpy(), (0, 0), 1.2 * self.shrink))
        chances = found.foreground_logits.sigmoid().cpu().numpy()
        return FactoredScene(lens, query.layout, room_depth, things), chances

    def save(self, path: Path) -> None:
        save_network(self, path, "factored", width=self.width)

    @classmethod
    def load(cls, path: Path | None = None) -> "Factored3D":
        tensors, about = read_network(path, "factored")
        with must_fit(path, "this release's factored network"):
            network = cls(about["width"], ClassAverages(len(tensors["averages.shapes"])))
            network.load_state_dict(tensors)
        return network.to(best_device()).eval()
