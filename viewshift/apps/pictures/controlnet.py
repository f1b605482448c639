"""Photographic views from Stable Diffusion, held to each layout by ControlNet."""

from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch
from PIL import Image

from viewshift.core.errors import InputError
from viewshift.core.io.images import stretch_nearest, stretch_smooth
from viewshift.core.labels.vocabulary import PALETTE
from viewshift.core.runtime.device import best_device

STEPS, MAX_ASPECT = 20, 2.5


def conditioning_image(layout: np.ndarray, side: int) -> Image.Image:
    """ADE20K's colours, unblended, with about the area that the model was trained on."""
    stretch = np.sqrt(np.clip(layout.shape[1] / layout.shape[0], 1 / MAX_ASPECT, MAX_ASPECT))
    height, width = (8 * round(side * factor / 8) for factor in (1 / stretch, stretch))
    return Image.fromarray(PALETTE[stretch_nearest(layout, height, width)])


@lru_cache(maxsize=1)
def load_pipeline(controlnet: str, base_model: str) -> Any:
    """Hub names or folders. Only safetensors weights are read."""
    if find_spec("diffusers") is None:
        raise InputError("ControlNet needs its extra: install viewshift again with [images]")
    import diffusers

    device = best_device()
    dtype = torch.float16 if device.type == "cuda" else torch.float32
    options = {"use_safetensors": True, "dtype": dtype}
    try:
        control = diffusers.ControlNetModel.from_pretrained(controlnet, **options)
        kind = diffusers.StableDiffusionControlNetPipeline
        pipeline = kind.from_pretrained(base_model, controlnet=control, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"cannot load {controlnet} with {base_model}: {cause}") from error
    pipeline.scheduler = diffusers.UniPCMultistepScheduler.from_config(pipeline.scheduler.config)
    pipeline.set_progress_bar_config(disable=True)
    return pipeline.to(device)


def diffuse(pipeline: Any, layout: np.ndarray, prompt: str, seed: int) -> np.ndarray:
    """Every view starts from the same noise, which keeps neighbours alike."""
    side = pipeline.unet.config.sample_size * pipeline.vae_scale_factor
    result = pipeline(
        prompt,
        image=conditioning_image(layout, side),
        num_inference_steps=STEPS,
        generator=torch.Generator().manual_seed(seed),
    )
    return stretch_smooth(np.array(result.images[0]), *layout.shape)
