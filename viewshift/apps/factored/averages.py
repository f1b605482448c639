"""What each class is like on average: the baseline, and what the network predicts a change from."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from viewshift.apps.factored import coding
from viewshift.apps.factored.records import VOXELS, FactoredScene, Things
from viewshift.core.errors import InputError
from viewshift.core.geometry.pinhole import Intrinsics
from viewshift.core.labels.vocabulary import CLASS_COUNT


class ClassAverages(nn.Module):
    """Row 0 is the average of everything, for classes that training never showed."""

    rows: Tensor
    shapes: Tensor
    numbers: Tensor
    turns: Tensor
    up: Tensor

    def __init__(self, count: int) -> None:
        super().__init__()
        self.register_buffer("rows", torch.zeros(CLASS_COUNT, dtype=torch.long))
        self.register_buffer("shapes", torch.zeros(count, *[VOXELS] * 3, dtype=torch.uint8))
        # The log of the size, the two offsets from the line of sight, and the log of the distance.
        self.register_buffer("numbers", torch.zeros(count, 6))
        self.register_buffer("turns", torch.zeros(count))
        self.register_buffer("up", torch.tensor([0.0, -1, 0]))

    @classmethod
    def of(cls, scenes: Iterable[FactoredScene]) -> "ClassAverages":
        sums, up = defaultdict[int, list](lambda: [0, 0, 0, np.zeros(coding.BINS)]), np.zeros(3)
        for scene in scenes:
            things = scene.things
            codes = coding.encode_translations(things.translations, things.boxes, scene.intrinsics)
            numbers = np.hstack(
                [np.log(things.sizes), codes[:, :2], np.log(codes[:, 2:].clip(0.1))]
            )
            for at, class_id in enumerate(things.classes):
                up += (own_up := things.rotations[at, :, 2])
                turn = (
                    round(coding.encode_turns(things.rotations[None, at], own_up)[0]) % coding.BINS
                )
                for total in (sums[0], sums[int(class_id)]):
                    total[:3] = total[0] + 1, total[1] + things.voxels[at], total[2] + numbers[at]
                    total[3][turn] += 1
        if not sums:
            raise InputError("factored.data has no objects to train on in its train/ folder")
        averages = cls(len(sums))
        averages.up[:] = torch.tensor(up / np.linalg.norm(up))
        for row, (class_id, (count, shape, total, turns)) in enumerate(sorted(sums.items())):
            averages.rows[class_id], averages.numbers[row] = row, torch.tensor(total / count)
            averages.shapes[row] = torch.tensor(np.rint(255 * shape / count))
            averages.turns[row] = float(coding.likeliest_turns(turns[None])[0])
        return averages

    def predict(self, classes: np.ndarray, boxes: np.ndarray, lens: Intrinsics) -> Things:
        """The class's mean shape, size and distance, along the box's own line of sight."""
        rows = self.rows[torch.tensor(classes)]
        numbers, turns, shapes = (
            one[rows].cpu().numpy() for one in (self.numbers, self.turns, self.shapes)
        )
        codes = np.hstack([numbers[:, 3:5], np.exp(numbers[:, 5:])])
        rotations = coding.decode_turns(turns, self.up.cpu().numpy())
        translations = coding.decode_translations(codes, boxes, lens)
        return Things(
            classes, boxes, np.exp(numbers[:, :3]), rotations, translations, solid(shapes / 255)
        )


def solid(shares: np.ndarray) -> np.ndarray:
    """The likely voxels. The bar drops for an uncertain shape, so that none is empty."""
    return shares >= np.minimum(0.4, 0.6 * shares.max(axis=(1, 2, 3), keepdims=True, initial=0))
