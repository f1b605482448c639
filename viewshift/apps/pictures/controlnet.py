"""Photographic views from Stable Diffusion, held to each layout and its depth by ControlNet."""

from collections.abc import Callable
from functools import lru_cache
from importlib.util import find_spec
from threading import Lock
from typing import Any

import numpy as np
import torch
from PIL import Image

from viewshift.core.errors import InputError
from viewshift.core.io.images import stretch_nearest, stretch_smooth
from viewshift.core.labels.vocabulary import PALETTE
from viewshift.core.runtime.device import best_device
from viewshift.scene.signals import depth_range, nearness
from viewshift.scene.view import View

STEPS, MAX_ASPECT = 20, 2.5
DEPTH_WEIGHT, TRIES = 0.6, 3
_ONE_AT_A_TIME = Lock()
"""A pipeline's scheduler holds the state of the picture that it is making."""


def conditioning_image(pixels: np.ndarray, side: int) -> Image.Image:
    """Unblended, with about the area that the model was trained on."""
    stretch = np.sqrt(np.clip(pixels.shape[1] / pixels.shape[0], 1 / MAX_ASPECT, MAX_ASPECT))
    height, width = (8 * round(side * factor / 8) for factor in (1 / stretch, stretch))
    return Image.fromarray(stretch_nearest(pixels, height, width)).convert("RGB")


@lru_cache(maxsize=1)
def load_pipeline(controlnets: tuple[str, ...], base_model: str) -> Any:
    """Hub names or folders. Only safetensors weights are read."""
    if find_spec("diffusers") is None:
        raise InputError("ControlNet needs its extra: install viewshift again with [images]")
    import diffusers

    device = best_device()
    dtype = torch.float16 if device.type == "cuda" else torch.float32
    options = {"use_safetensors": True, "dtype": dtype}
    try:
        control = [diffusers.ControlNetModel.from_pretrained(n, **options) for n in controlnets]
        kind = diffusers.StableDiffusionControlNetPipeline
        pipeline = kind.from_pretrained(base_model, controlnet=control, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(
            f"cannot load {' and '.join(controlnets)} with {base_model}: {cause}"
        ) from error
    pipeline.scheduler = diffusers.UniPCMultistepScheduler.from_config(pipeline.scheduler.config)
    pipeline.set_progress_bar_config(disable=True)
    return pipeline.to(device)


def make_diffuser(
    controlnets: tuple[str, ...], base_model: str, prompt: str, seed: int
) -> Callable[[View], np.ndarray]:
    """A ControlNet for segmentation, and one for depth. Every view starts from the same noise."""
    pipeline = load_pipeline(controlnets, base_model)
    side, count = pipeline.unet.config.sample_size * pipeline.vae_scale_factor, len(controlnets)

    def diffuse(view: View) -> np.ndarray:
        has_depth = "depth" not in view.lacks
        # Each picture has the whole range of greys, as those that the model was trained on.
        near = nearness(view, depth_range([view])) if has_depth else view.shade
        maps = [conditioning_image(one, side) for one in (PALETTE[view.layout], near)]
        for retry in range(TRIES):
            with _ONE_AT_A_TIME:
                result = pipeline(
                    prompt,
                    image=maps[:count],
                    controlnet_conditioning_scale=[1.0, DEPTH_WEIGHT * has_depth][:count],
                    num_inference_steps=STEPS,
                    generator=torch.Generator().manual_seed(seed + retry),
                )
            # The safety checker gives a black picture for one that it objects to.
            if not any(result.nsfw_content_detected or ()):
                return stretch_smooth(np.array(result.images[0]), *view.layout.shape)
        raise InputError(
            f"the safety checker of {base_model} withheld a view {TRIES} times; change the prompt"
        )

    return diffuse
