"""Carry out a `NetworkPlan`: fetch or fit the network, score it, and save it."""

from pathlib import Path
from typing import Any

import numpy as np

from viewshift.core.io.images import read_frame
from viewshift.core.labels import scores
from viewshift.core.runtime.progress import progress
from viewshift.pipeline.perception.config import NetworkPlan, Task
from viewshift.pipeline.perception.fitting import fit
from viewshift.pipeline.perception.loading import load_network
from viewshift.pipeline.perception.network import Network
from viewshift.pipeline.perception.stills import Still, find_stills


def prepare_network(plan: NetworkPlan, location: str, folder: Path) -> dict[str, Any]:
    """Save the network in `folder`, and return what is known of its quality."""
    if plan.action == "load":
        load_network(location, plan.task).save(folder)
        return {}
    stills = find_stills(Path(location), plan.task)
    for reason in stills.skipped:
        print(f"skipped {reason}")
    network = fit(plan, stills.train)
    network.save(folder)
    network.for_inference(mixed=True)
    counts = {"fitted_on": len(stills.train), "scored_on": len(stills.test)}
    return counts | {"skipped": len(stills.skipped)} | score(network, stills.test, plan.task)


def score(network: Network, stills: list[Still], task: Task) -> dict[str, float]:
    """At the truth's own size. Depth is scored after a scale and shift for each image."""
    total, errors = scores.empty_tally(), []
    for still in progress(stills, "scoring"):
        frame, truth = read_frame(still.image), still.read_truth(task)
        if task == "labels":
            total += scores.tally(network.labels([frame], *truth.shape)[0], truth)
        elif truth.any():
            disparity = network.disparity([frame], *truth.shape)[0]
            errors.append(scores.abs_rel(scores.best_scale_and_shift(disparity, truth), truth))
    if errors:
        return {"abs_rel": float(np.mean(errors))}
    return scores.label_scores(total) if total.any() else {}
