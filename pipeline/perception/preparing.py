"""Carry out a `NetworkPlan`: fetch or fit the network, score it, and save it."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.core.io.images import read_frame
from viewshift.core.labels import scores
from viewshift.core.runtime.config import RunConfig
from viewshift.core.runtime.progress import progress
from viewshift.core.runtime.resuming import kept_array
from viewshift.core.training.trainer import Trainer
from viewshift.pipeline.perception.config import NetworkPlan, Task
from viewshift.pipeline.perception.fitting import HeadLesson
from viewshift.pipeline.perception.loading import load_network
from viewshift.pipeline.perception.network import Network
from viewshift.pipeline.perception.stills import Still, find_stills


def prepare_network(
    plan: NetworkPlan, location: str, folder: Path, scratch: Path, run: RunConfig
) -> dict[str, Any]:
    """Save the network in `folder`, and return what is known of its quality.

    A killed fit goes on from what it left in `scratch`.
    """
    if plan.action == "load":
        load_network(location, plan.task).save(folder)
        return {}
    stills, mixed = find_stills(Path(location), plan.task), run.precision == "auto"
    for reason in stills.skipped:
        print(f"skipped {reason}")
    lesson = HeadLesson(plan, stills.train, scratch / "features", mixed)
    Trainer(lesson, lesson.schedule, run.on_one_device()).fit(scratch / "state")
    lesson.network.save(folder)
    quality = score(lesson.network.for_inference(mixed), stills.test, plan.task, scratch / "scores")
    shutil.rmtree(scratch)
    counts = {"fitted_on": len(stills.train), "scored_on": len(stills.test)}
    return counts | {"skipped": len(stills.skipped)} | quality


def score(network: Network, stills: list[Still], task: Task, scratch: Path) -> dict[str, float]:
    """At the truth's own size. Depth is scored after a scale and shift for each image."""

    def score_one(still: Still) -> np.ndarray:
        frame, truth = read_frame(still.image), still.read_truth(task)
        if task == "labels":
            return scores.tally(network.labels([frame], *truth.shape)[0], truth)
        if not truth.any():
            return np.zeros(2)
        depth = scores.best_scale_and_shift(network.disparity([frame], *truth.shape)[0], truth)
        return np.array([scores.abs_rel(depth, truth), 1])

    total: Any = sum(
        kept_array(scratch / f"{number}.npy", partial(score_one, still))
        for number, still in enumerate(progress(stills, "scoring"))
    )
    if not np.any(total):
        return {}
    return scores.label_scores(total) if task == "labels" else {"abs_rel": total[0] / total[1]}
