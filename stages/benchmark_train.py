"""Train one row of the benchmark: from scratch, on the same shards and for as long as the rest."""

import sys

from viewshift.model.config import BenchmarkConfig, ModelConfig, TrainConfig
from viewshift.model.training.layouts import train_layout_model
from viewshift.workspace.common import DATA, ORDER_NET, run_config, section
from viewshift.workspace.custom_model import allow_workspace_imports
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run


def main() -> None:
    allow_workspace_imports()
    row, benchmark = sys.argv[1], section("benchmark", BenchmarkConfig)
    changes = {"seconds": benchmark.seconds, "validations": 2}
    config = section("train", TrainConfig).model_copy(update=changes)
    model = benchmark.model_of(row, section("model", ModelConfig))
    trainer = train_layout_model(model, config, DATA / "pairs", run_config(), ORDER_NET)
    if trainer.leads:
        with writing_into(DATA / "benchmark") as out:
            trainer.write(out / row / "model.safetensors", out / row / "curves")


if __name__ == "__main__":
    run(main)
