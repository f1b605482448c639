"""Everything that can be scored: a model, a plain baseline, or a folder of PNGs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

from viewshift.core.geometry.warp import warp_layout
from viewshift.model.base import LayoutModel
from viewshift.model.batch import make_query
from viewshift.pipeline.pairs.shards import Pair


@dataclass(frozen=True)
class Method:
    predict: Callable[[list[Pair]], list[np.ndarray]]
    uses_depth: bool = False
    uses_image: bool = False


def _warp(pair: Pair, depth: np.ndarray) -> np.ndarray:
    return warp_layout(
        pair.source_layout, depth, pair.intrinsics, pair.target_intrinsics, pair.pose
    )


PLAIN = {
    "copy": Method(lambda pairs: [pair.source_layout for pair in pairs]),
    "plane": Method(lambda pairs: [_warp(p, np.ones_like(p.source_depth)) for p in pairs]),
    "depth": Method(lambda pairs: [_warp(p, p.source_depth) for p in pairs], uses_depth=True),
}


def model_methods(name: str, model: LayoutModel) -> dict[str, Method]:
    """From the layout alone, and also with the source's depth if the model takes it."""

    def method(with_depth: bool) -> Method:
        @torch.inference_mode()
        def predict(pairs: list[Pair]) -> list[np.ndarray]:
            layouts = model.eval().predict(make_query(pairs, model.device, with_depth))
            return list(layouts.cpu().numpy().astype(np.uint8))

        return Method(predict, with_depth)

    return {name: method(False)} | (
        {f"{name}_with_depth": method(True)} if model.accepts_depth else {}
    )
