"""Turn the networks' coarse answers for a view into objects and depth at full size."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch

from viewshift.core.geometry.pinhole import Intrinsics, mirrored_lens
from viewshift.core.geometry.raster import Canvas
from viewshift.core.io.images import stretch_nearest, stretch_smooth
from viewshift.core.labels.kinds import IS_GROUND, among
from viewshift.core.labels.vocabulary import IS_STUFF
from viewshift.model.blocks.pixels import SIDE
from viewshift.model.lifted.completion import Completer
from viewshift.model.lifted.depth import LOG_RANGE
from viewshift.model.lifted.invention import Invented, Inventor
from viewshift.model.lifted.partial import PartialViews

MIN_SHARE_ON_FREE_STUFF = 0.85
THING_CAUTION = 0.5
"""Training weighs things up so that they are learnt, which leaves them too eager to spread."""
_SUPPORTS = IS_GROUND | among("wall, ceiling, building, house")


@dataclass
class Filling:
    instances: np.ndarray
    """At full size."""
    depth: np.ndarray
    """On the networks' grid."""


@torch.inference_mode()
def complete(
    completer: Completer,
    coarse: Canvas,
    classes: np.ndarray,
    intrinsics: Intrinsics,
    size: tuple[int, int],
) -> tuple[Filling, torch.Tensor]:
    """The likeliest object and depth everywhere, and the features to draw new objects from."""
    device = next(completer.parameters()).device
    lenses = torch.tensor(np.array([intrinsics, mirrored_lens(intrinsics)]), device=device).float()
    # The networks know depths around 1.
    unit = float(np.median(coarse.depth[coarse.ids >= 0])) if (coarse.ids >= 0).any() else 1.0
    # The view and its mirror image give two opinions, and their mean is better than either.
    both = [Canvas(coarse.ids[:, ::way], coarse.depth[:, ::way] / unit) for way in (1, -1)]
    views = PartialViews.of(both, [classes, classes], lenses)
    completed = completer(views)
    things = torch.tensor(~IS_STUFF, device=device)[views.classes[0], None]
    opinions = (completed.logits - THING_CAUTION * things).softmax(dim=1).unflatten(2, (SIDE, SIDE))
    shares = (opinions[0] + opinions[1].flip(2)).cpu().numpy()
    ids = views.ids[0].cpu().numpy()
    instances, best = np.zeros(size, np.uint16), np.full(size, -1, np.float32)
    for index in np.unique(shares.argmax(axis=0)):
        # Enlarging shares, not ids, is what gives smooth edges at any size.
        enlarged = cv2.resize(
            cv2.GaussianBlur(shares[index], (0, 0), 0.6), size[::-1], interpolation=cv2.INTER_CUBIC
        )
        instances[enlarged > best] = ids[index]
        np.maximum(best, enlarged, out=best)
    depth = completed.log_depth[0].clamp(-LOG_RANGE, LOG_RANGE + 1).exp().cpu().numpy() * unit
    return Filling(instances, depth), completed.coarse_features[0]


@torch.inference_mode()
def invent(
    inventor: Inventor,
    features: torch.Tensor,
    filling: Filling,
    free: np.ndarray,
    classes: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """New things where `free` allows, with id 0 elsewhere; and the class table with them added."""
    things = np.zeros_like(filling.instances)
    behind = classes[stretch_nearest(filling.instances, SIDE, SIDE)]
    free = free & IS_STUFF[behind]
    allowed = stretch_smooth(free.astype(np.float32), *features.shape[1:]) > 0.9
    for thing in inventor.sample(features, allowed, rng):
        cells = _mask(thing, (SIDE, SIDE))
        if cells.sum() < 4 or free[cells].mean() < MIN_SHARE_ON_FREE_STUFF:
            continue
        foot = np.flatnonzero(cells.any(axis=1))[-1]
        if not _SUPPORTS[behind[foot, cells[foot]]].any():
            continue
        things[_mask(thing, things.shape) & (things == 0)] = len(classes)
        around = cv2.dilate(cells.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool) & free
        classes, free = np.append(classes, thing.class_id), free & ~around
    return things, classes


def _mask(thing: Invented, size: tuple[int, ...]) -> np.ndarray:
    cx, cy, height, width = thing.box
    side = len(thing.mask)
    scale = np.array([width * size[1], height * size[0]]) / side
    corner = np.array([(cx - width / 2) * size[1], (cy - height / 2) * size[0]])
    matrix = np.column_stack([np.diag(np.maximum(scale, 1e-3)), corner + scale / 2 - 0.5])
    return cv2.warpAffine(thing.mask, matrix, (size[1], size[0])) > 0.5
