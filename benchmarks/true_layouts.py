"""Accuracy on footage with true labels and depth, such as Replica: every frame i to i + gap."""

from pathlib import Path

import typer
from sequences import pooled, true_pairs
from tables import write_table

from viewshift.model.checkpoint import load_model
from viewshift.model.config import PACKAGED
from viewshift.model.evaluation.methods import PLAIN, model_methods


def main(source: Path, checkpoint: Path = PACKAGED, gap: int = 3, every: int = 1) -> None:
    pairs = true_pairs(source, gap, every)
    methods = PLAIN | model_methods("model", load_model(checkpoint))
    scored = pooled("pairs", methods, pairs) if pairs else {}
    rows = [
        {"Method": f"`{name}`", "mIoU": one["miou"], "Accuracy": one["accuracy"]}
        for name, one in scored.items()
    ]
    write_table("true_layouts", rows, f"{len(pairs)} pairs, {gap} frames apart.")


if __name__ == "__main__":
    typer.run(main)
