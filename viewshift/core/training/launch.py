"""Start Fabric on the devices, and at the precision, that the `run` params ask for."""

import logging

import torch
from lightning_fabric import Fabric
from lightning_fabric.plugins import MixedPrecision
from lightning_fabric.plugins.environments import LightningEnvironment
from lightning_fabric.strategies import DDPStrategy

from viewshift.core.errors import InputError
from viewshift.core.runtime.config import RunConfig
from viewshift.core.runtime.device import best_device, has_fast_bfloat16


def launch(run: RunConfig, mixed_on_cpu: bool) -> Fabric:
    device = best_device()
    if device.type == "cuda" and run.devices > torch.cuda.device_count():
        raise InputError(f"run.devices: there are only {torch.cuda.device_count()} GPUs here")
    gains = has_fast_bfloat16(device) and (mixed_on_cpu or device.type == "cuda")
    several = run.devices * run.nodes > 1
    # `describe` says in one line what Fabric would in several.
    logging.getLogger("lightning_fabric").setLevel(logging.WARNING)
    fabric = Fabric(
        accelerator=device.type,
        strategy=DDPStrategy(find_unused_parameters=True) if several else "auto",
        devices=run.devices,
        num_nodes=run.nodes,
        precision="bf16-mixed" if gains and run.precision == "auto" else "32-true",
        # On one node Fabric starts the processes itself, also inside a SLURM job.
        plugins=LightningEnvironment() if run.nodes == 1 else None,
    )
    fabric.launch()
    return fabric


def describe(fabric: Fabric) -> str:
    device, count = fabric.device, fabric.world_size
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU"
    precision = "bfloat16" if isinstance(fabric.strategy.precision, MixedPrecision) else "float32"
    return f"{name} in {precision}" + f", with {count} processes" * (count > 1)
