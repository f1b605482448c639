"""Train one row of the benchmark: from scratch, on the same shards and for as long as the rest."""

import sys

from viewshift.core.training.trainer import Outputs
from viewshift.model.config import BenchmarkConfig, ModelConfig, TrainConfig
from viewshift.model.training.layouts import train_layout_model
from viewshift.workspace.common import DATA, run, run_config, section
from viewshift.workspace.custom_model import allow_workspace_imports


def main() -> None:
    allow_workspace_imports()
    row, benchmark = sys.argv[1], section("benchmark", BenchmarkConfig)
    folder = DATA / "benchmark" / row
    outputs = Outputs(folder / "model.safetensors", folder / "curves")
    changes = {"seconds": benchmark.seconds, "validations": 2}
    config = section("train", TrainConfig).model_copy(update=changes)
    model = benchmark.model_of(row, section("model", ModelConfig))
    order_net = DATA / "order" / "order.safetensors"
    train_layout_model(model, config, DATA / "pairs", outputs, run_config(), order_net)


if __name__ == "__main__":
    run(main)
