"""The default networks' architectures, with random weights: their time for a frame on one core."""

import tempfile
from functools import partial
from pathlib import Path
from timeit import repeat

import numpy as np
import segmentation_models_pytorch as smp
import torch
import transformers
import typer
from tables import write_table

from viewshift.core.runtime.device import best_device, has_fast_bfloat16
from viewshift.pipeline.perception.loading import load_network

FRAME, SIZE = np.zeros((360, 640, 3), np.uint8), 128


def save_upernet(folder: Path) -> None:
    model = smp.UPerNet(
        "tu-convnext_small", encoder_weights=None, classes=150, decoder_channels=512
    )
    model.save_pretrained(folder)


def save_hybrid_dpt(folder: Path) -> None:
    config = transformers.DPTConfig(
        is_hybrid=True, neck_hidden_sizes=[256, 512, 768, 768], reassemble_factors=[1, 1, 1, 0.5]
    )
    transformers.DPTForDepthEstimation(config).save_pretrained(folder)
    transformers.DPTImageProcessor().save_pretrained(folder)


def main() -> None:
    torch.set_num_threads(1)
    precisions = {"float32": False} | (
        {"bfloat16": True} if has_fast_bfloat16(best_device()) else {}
    )
    rows = []
    for title, task, save in (
        ("UPerNet on ConvNeXt-S, at 512", "labels", save_upernet),
        ("DPT-Hybrid, at 384", "depth", save_hybrid_dpt),
    ):
        with tempfile.TemporaryDirectory() as folder:
            save(Path(folder))
            rows.append({"Network": title})
            for name, mixed in precisions.items():
                network = load_network(folder, task).for_inference(mixed)
                answer = network.votes if task == "labels" else network.disparity
                times = repeat(partial(answer, [FRAME], SIZE, SIZE), number=1, repeat=4)
                rows[-1][name] = f"{min(times):.2f} s"
    write_table("hub_speed", rows)


if __name__ == "__main__":
    typer.run(main)
