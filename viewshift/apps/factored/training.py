"""Training Factored3D on pictures with their true factored scenes."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from viewshift.apps.factored import coding
from viewshift.apps.factored.averages import ClassAverages
from viewshift.apps.factored.config import FactoredConfig
from viewshift.apps.factored.model import Factored3D, Query
from viewshift.apps.factored.records import FactoredScene, from_row
from viewshift.apps.factored.scoring import LIMITS, errors, medians
from viewshift.core.io.images import stretch_nearest
from viewshift.core.labels.vocabulary import CLASS_COUNT, IS_STUFF
from viewshift.core.training.lesson import Lesson
from viewshift.core.training.stream import Share, spread_rows, stream_rows
from viewshift.model.blocks.layers import device_of
from viewshift.model.training.roughen import ragged
from viewshift.pipeline.annotation.tracking import box_iou

AVERAGED_PICTURES, VALIDATION_PICTURES = 1500, 120
SHAPES_PER_STEP, WRONG_BOXES = 8, 3
RECOLOURED_SHARE = 0.4
WEIGHTS = {
    "room": 4,
    "tilt": 5,
    "scale": 2,
    "translation": 2,
    "rotation": 1,
    "shape": 4,
    "foreground": 1,
}


@dataclass(frozen=True)
class Example:
    query: Query
    """Its first boxes are the true objects', and the rest hold none."""
    truth: FactoredScene


class FactoredLesson(Lesson[list[Example]]):
    model: Factored3D

    def __init__(self, config: FactoredConfig, data: Path) -> None:
        torch.manual_seed(config.seed)
        scenes = (from_row(row)[1] for row in spread_rows(data / "train", AVERAGED_PICTURES))
        averages = ClassAverages.of(one for scene in scenes for one in (scene, scene.mirrored()))
        self.model, self.data = Factored3D(config.width, averages, fetch=True), data

    def batches(self, share: Share) -> Iterator[list[Example]]:
        for rows, rng in stream_rows(self.data / "train", share):
            yield [_example(*from_row(row), rng) for row in rows]

    def losses(self, batch: list[Example]) -> dict[str, Tensor]:
        def tensor(arrays: list[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.concatenate(arrays)).to(device_of(self.model)).float()

        found, things = self.model([e.query for e in batch]), [e.truth.things for e in batch]
        real = tensor([np.arange(len(e.query.boxes)) < len(e.truth.things) for e in batch])
        size = found.log_inverse_depth.shape[1:]
        room = tensor([stretch_nearest(e.truth.room_depth, *size)[None] for e in batch])
        error = (found.log_inverse_depth + room.clamp(min=0.1).log()) * (room > 0)
        slopes = sum(error[:, ::2, ::2].diff(dim=axis).abs().mean() for axis in (1, 2))
        terms = {"room": error.abs().mean() + 2 * slopes}
        if len(real):
            terms["foreground"] = F.binary_cross_entropy_with_logits(found.foreground_logits, real)
        if (at := real.nonzero()[:, 0]).numel() > 1:
            ups = found.up.repeat_interleave(tensor([np.array([len(t) for t in things])]).long(), 0)
            turns = tensor(
                [coding.encode_turns(t.rotations, t.rotations[0, :, 2]) for t in things if len(t)]
            )
            # An angle between two bins belongs to both.
            gaps = (torch.arange(coding.BINS, device=at.device) - turns[:, None]) % coding.BINS
            bins = (1 - torch.minimum(gaps, coding.BINS - gaps)).clamp(min=0)
            places = [
                coding.encode_translations(
                    t.translations, e.query.boxes[: len(t)], e.query.intrinsics
                )
                for e, t in zip(batch, things, strict=True)
            ]
            # The decoder is the costliest part, so each step gives it only some of the objects.
            some = torch.randperm(len(at))[:SHAPES_PER_STEP]
            voxels = tensor([np.concatenate([t.voxels for t in things])[some.numpy()]])
            shapes = self.model.shape_logits(found.shape_codes[at[some]], found.rows[at[some]])
            terms |= {
                "tilt": F.l1_loss(ups, tensor([t.rotations[:, :, 2] for t in things])),
                "scale": F.l1_loss(found.log_sizes[at], tensor([t.sizes for t in things]).log()),
                "translation": 3
                * F.smooth_l1_loss(found.translations[at], tensor(places), beta=0.2),
                "rotation": F.cross_entropy(found.turn_logits[at], bins),
                "shape": F.binary_cross_entropy_with_logits(shapes, voxels),
            }
        return {name: WEIGHTS[name] * term for name, term in terms.items()}

    def validate(self) -> dict[str, float]:
        found = [np.zeros((0, len(LIMITS)))]
        for image, truth in map(from_row, spread_rows(self.data / "val", VALIDATION_PICTURES)):
            query = Query(
                image, truth.layout, truth.intrinsics, truth.things.classes, truth.things.boxes
            )
            found.append(errors(self.model.predict(query)[0].things, truth.things).diagonal().T)
        if not len(every := np.concatenate(found)):
            return {}
        right = float((every <= [*LIMITS.values()]).all(axis=1).mean())
        return {"right": right} | {name: value or 0.0 for name, value in medians(every).items()}

    def save(self, path: Path, step: int) -> None:
        self.model.save(path)


def _example(image: np.ndarray, truth: FactoredScene, rng: np.random.Generator) -> Example:
    """Made to look less generated: other colours, ragged labels and loose boxes."""
    if rng.random() < 0.5:
        image, truth = image[:, ::-1], truth.mirrored()
    things, layout = truth.things, stretch_nearest(truth.layout, 128, 128)
    if rng.random() < RECOLOURED_SHARE:
        gains = rng.lognormal(0, 0.25, (CLASS_COUNT, 1)) * rng.lognormal(0, 0.12, (CLASS_COUNT, 3))
        lit = gains.astype(np.float32)[stretch_nearest(truth.layout, *image.shape[:2])] * image
        image = cv2.convertScaleAbs(
            lit + rng.uniform(0, 5) * rng.standard_normal(lit.shape[:2], "f4")[..., None]
        )
    layout = ragged(rng, rng.uniform(0, 1.2), layout)[0]
    boxes = (
        things.boxes
        + rng.normal(0, 0.025 * rng.random(), things.boxes.shape) * things.boxes[:, [3, 2, 2, 3]]
    )
    # Wrong boxes are what a segmenter gives: pieces of an object, several as one, or anywhere.
    models = np.vstack([things.boxes, rng.uniform([0.1, 0.1, 0.05, 0.05], [0.9, 0.9, 0.4, 0.3])])
    chosen = rng.integers(len(models), size=WRONG_BOXES)
    wrong = models[chosen] * np.exp(rng.normal(0, [0, 0, 0.6, 0.6], (WRONG_BOXES, 4)))
    wrong[:, :2] += rng.normal(0, 0.3, (WRONG_BOXES, 2)) * models[chosen][:, [3, 2]]
    low, high = (np.clip(wrong[:, :2] + way * wrong[:, [3, 2]] / 2, 0, 1) for way in (-1, 1))
    wrong = np.hstack([(low + high) / 2, (high - low)[:, ::-1]])
    kept = (box_iou(wrong, things.boxes) < 0.45).all(axis=1) & (wrong[:, 2:] > 0.02).all(axis=1)
    named = np.append(things.classes, rng.choice(np.flatnonzero(~IS_STUFF)))[chosen]
    classes = np.concatenate([things.classes, named[kept]])
    return Example(
        Query(image, layout, truth.intrinsics, classes, np.vstack([boxes, wrong[kept]])), truth
    )
