"""Decide where a network comes from, without loading it."""

import re
from collections.abc import Callable
from pathlib import Path

from viewshift.core.errors import InputError
from viewshift.core.io.digest import digest_files, digest_folder
from viewshift.pipeline.perception import config as names
from viewshift.pipeline.perception.config import NetworkConfig, NetworkPlan, Task
from viewshift.pipeline.sources.config import GENERATED


def plan_network(
    task: Task, config: NetworkConfig, generated: bool, resolve: Callable[[str], Path]
) -> NetworkPlan:
    """`auto` fits on generated stills only when the footage is generated too."""
    param, model = f"{'segment' if task == 'labels' else 'depth'}.model", config.model
    if model == "given":
        return NetworkPlan(task=task, action="given")
    if model == "auto" and not generated:
        return NetworkPlan(task=task, action="load", location=names.HUB_DEFAULTS[task])
    if model == "auto":
        location, fingerprint, encoder = GENERATED, "", names.ENCODER_FOR_GENERATED
    elif model.startswith("fit:"):
        # Here, as `check` runs every time and should not wait for OpenCV.
        from viewshift.pipeline.perception.stills import find_stills

        location, encoder = model.removeprefix("fit:"), names.ENCODER_FOR_PHOTOS
        if not resolve(location).is_dir():
            raise InputError(f"{param}: {resolve(location)} is not a folder")
        # Spelt as a path, a folder named like the generated source is not taken for it.
        location = f"./{location}" if location == GENERATED else location
        stills = find_stills(resolve(location), task)
        files = (path for s in stills.train + stills.test for path in (s.image, s.truth))
        fingerprint = f"{len(stills.train)}-{digest_files(files)}"
    elif resolve(model).is_dir():
        fingerprint = digest_folder(resolve(model))
        return NetworkPlan(task=task, action="load", location=model, fingerprint=fingerprint)
    elif re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model):
        return NetworkPlan(task=task, action="load", location=model)
    else:
        raise InputError(
            f"{param}: {model} is not auto, given, fit:FOLDER, an existing folder, "
            "or a hub name such as owner/model"
        )
    return NetworkPlan(
        task=task,
        action="fit",
        location=location,
        fingerprint=fingerprint,
        encoder=encoder if config.encoder == "auto" else config.encoder,
        steps=config.steps,
        size=config.size,
        seed=config.seed,
    )
