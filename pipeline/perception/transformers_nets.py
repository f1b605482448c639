"""Models that transformers loads. A family whose output we cannot read is refused by name."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from torch import Tensor

from viewshift.core.errors import InputError
from viewshift.core.labels.vocabulary import CLASS_COUNT, IDS
from viewshift.core.runtime.device import best_device
from viewshift.pipeline.perception.config import Task
from viewshift.pipeline.perception.network import HubNetwork

MASK_FAMILIES = ("mask2former", "maskformer", "oneformer", "eomt", "eomt_dinov3")
"""They give masks, each with a class. The other segmenters give logits."""
DEPTH_FAMILIES = ("dpt", "depth_anything", "depth_pro", "zoedepth", "glpn", "tipsv2_dpt")
"""Each must be known here: they all call their output depth, and half give its inverse."""
UNSUITED = {
    "chmv2": "it gives the height of trees in satellite pictures",
    "prompt_depth_anything": "it needs a LiDAR map beside each frame",
    "videomt": "it takes whole videos",
}


class TransformersNetwork(HubNetwork):
    def __init__(self, location: str, kind: Any, config: Any) -> None:
        super().__init__()
        self.model, report = kind.from_pretrained(
            location,
            config=config,
            dtype=torch.float32,
            weights_only=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
        self.missing = sorted(report["missing_keys"])
        # OneFormer's would fetch that file from another repository, and only training reads it.
        unread: Any = {"class_info_file": None} if config.model_type == "oneformer" else {}
        self.processor = transformers.AutoImageProcessor.from_pretrained(
            location, trust_remote_code=False, **unread
        )
        self._adopt_colours()
        self._adopt_size()

    def _adopt_colours(self) -> None:
        steps = self.processor
        white = 255 * steps.rescale_factor if steps.do_rescale else 255
        spread = (steps.image_mean, steps.image_std) if steps.do_normalize else (0, 1)
        self.mean, self.std = ((np.broadcast_to(one, 3) / white).tolist() for one in spread)

    def _adopt_size(self) -> None:
        steps = self.processor
        size = dict(steps.size) if steps.do_resize and steps.size else {}
        sides = (
            size.get(key) or size.get("shortest_edge") or default
            for key, default in zip(("height", "width"), self.size, strict=True)
        )
        names = ("size_divisor", "ensure_multiple_of")
        multiple = max(1, *(int(getattr(steps, name, None) or 1) for name in names))
        height, width = (round(side / multiple) * multiple for side in sides)
        self.size = height, width

    def normalise(self, frames: np.ndarray) -> Tensor:
        images = super().normalise(frames)
        return images.flip(1) if getattr(self.processor, "do_flip_channel_order", False) else images

    def try_out(self, location: str) -> None:
        """Many files omit layers that never run. As NaNs, the ones that do run show themselves."""
        weights = self.model.state_dict()
        blanks = [weights[name] for name in self.missing if weights[name].is_floating_point()]
        for blank in blanks:
            blank.fill_(torch.nan)
        finite = self.run(np.full((1, *self.size, 3), 128, np.uint8)).isfinite().all()
        if not finite and blanks:
            raise InputError(
                f"{location} has no trained weights for {len(self.missing)} tensors, such as "
                f"{self.missing[0]}; its output would be noise. Name a fully trained model"
            )
        if not finite:
            raise InputError(f"{location} is damaged: its output is not finite")
        for blank in blanks:
            blank.zero_()

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.processor.save_pretrained(folder)


class LogitSegmenter(TransformersNetwork):
    def __init__(self, location: str, config: Any) -> None:
        class_ids = _class_ids(config, location)
        super().__init__(location, transformers.AutoModelForSemanticSegmentation, config)
        self.class_ids = class_ids

    def forward(self, images: Tensor) -> Tensor:
        return self.model(pixel_values=images).logits


class MaskSegmenter(TransformersNetwork):
    gives_logits = False

    def __init__(self, location: str, config: Any) -> None:
        class_ids = _class_ids(config, location)
        super().__init__(location, transformers.AutoModelForUniversalSegmentation, config)
        self.class_ids = class_ids
        if config.model_type.startswith("eomt"):
            # Its grid of patches is fixed.
            self.size = tuple(np.broadcast_to(config.image_size, 2).tolist())

    def for_inference(self, mixed: bool) -> Self:
        """Deformable attention computes positions, for which bfloat16 is too coarse."""
        return super().for_inference(False)

    def forward(self, images: Tensor, **prompt: Tensor) -> Tensor:
        output = self.model(pixel_values=images, **prompt)
        # The last class is "no object".
        classes = output.class_queries_logits.softmax(-1)[..., :-1]
        return torch.einsum("bqc,bqhw->bchw", classes, output.masks_queries_logits.sigmoid())


class OneFormer(MaskSegmenter):
    """It is told its task in words."""

    def __init__(self, location: str, config: Any) -> None:
        config.is_training = False
        super().__init__(location, config)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(
            location, trust_remote_code=False
        )
        # Without its files, transformers makes an empty one.
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise InputError(f"{location} lacks its tokenizer's files, which OneFormer needs")
        words = self.tokenizer(
            "the task is semantic",
            padding="max_length",
            max_length=config.task_seq_len,
            return_tensors="pt",
        )
        self.task = words["input_ids"] * words["attention_mask"]

    def forward(self, images: Tensor, **prompt: Tensor) -> Tensor:
        task = self.task.to(images.device).expand(len(images), -1)
        return super().forward(images, task_inputs=task)

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.tokenizer.save_pretrained(folder)


class DepthNetwork(TransformersNetwork):
    def __init__(self, location: str, config: Any) -> None:
        super().__init__(location, transformers.AutoModelForDepthEstimation, config)

    def forward(self, images: Tensor) -> Tensor:
        output = self.model(pixel_values=images).predicted_depth[:, None]
        return output if _gives_disparity(self.model.config) else 1 / output.clamp(min=1e-3)


class ZoeDepth(DepthNetwork):
    def for_inference(self, mixed: bool) -> Self:
        """It picks among depth bins by a sharp softmax, for which bfloat16 is too coarse."""
        return super().for_inference(False)

    def forward(self, images: Tensor) -> Tensor:
        """One by one, or a batch's frames would vote together on being indoors."""
        return torch.cat([DepthNetwork.forward(self, image[None]) for image in images])


def _gives_disparity(config: Any) -> bool:
    if config.model_type == "depth_anything":
        return config.depth_estimation_type == "relative"
    if config.model_type == "dpt":
        # MiDaS's do. Those on DINOv2 were trained on NYU's or KITTI's metres.
        return not getattr(config.backbone_config, "model_type", "").startswith("dinov2")
    # DepthPro is metric only after its processor has inverted it.
    return config.model_type == "depth_pro"


def _class_ids(config: Any, location: str) -> Sequence[int]:
    """The ADE20K id of each channel, by the model's own names for them if it has any."""
    names = [str(name) for _, name in sorted(config.id2label.items())]
    named = [IDS.get(re.split("[,;]", name)[0].strip().lower(), 0) for name in names]
    usual = HubNetwork.class_ids
    if len(names) == len(usual) and all(re.fullmatch(r"(LABEL_)?\d+", name) for name in names):
        return usual
    if set(named) >= set(usual):
        return named
    # Publishers choose different synonyms for some classes, and a few start with a background.
    for ids in (usual, range(CLASS_COUNT)):
        if len(ids) == len(names) and np.equal(ids, named).mean() > 0.5:
            return ids
    raise InputError(
        f"{location} predicts {len(names)} classes ({', '.join(names[:3])}, ...); "
        "ADE20K's 150 are needed"
    )


def _reader(config: Any, task: Task) -> Any:
    family = config.model_type
    if task == "depth" and family in DEPTH_FAMILIES:
        return ZoeDepth if family == "zoedepth" else DepthNetwork
    if task == "labels" and family in MASK_FAMILIES:
        return OneFormer if family == "oneformer" else MaskSegmenter
    if task == "labels" and type(config) in transformers.MODEL_FOR_SEMANTIC_SEGMENTATION_MAPPING:
        return LogitSegmenter
    return None


def load_transformers_network(location: str, task: Task) -> TransformersNetwork:
    config = transformers.AutoConfig.from_pretrained(location, trust_remote_code=False)
    if not (reader := _reader(config, task)):
        role = "segmenter" if task == "labels" else "depth net"
        why = UNSUITED.get(config.model_type, "docs/pipeline.md lists the families that can")
        raise InputError(
            f"{location} is a {config.model_type} model, and cannot be a {role}: {why}"
        )
    network = reader(location, config).to(best_device())
    network.try_out(location)
    return network
