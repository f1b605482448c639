"""Train one row of the benchmark from scratch, once for each seed."""

import json
import sys
from functools import cache

from viewshift.core.io.digest import digest
from viewshift.core.training.trainer import Trainer
from viewshift.model.config import BenchmarkConfig, TrainConfig
from viewshift.model.training.phases import train_layout_model
from viewshift.model.training.search import FLAT, choose
from viewshift.workspace.common import DATA, ORDER_NET, run_config, section
from viewshift.workspace.custom_model import allow_workspace_imports, benchmark_row
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run
from viewshift.workspace.training import forget, state_file


def main(name: str) -> None:
    allow_workspace_imports()
    row, benchmark, pairs = (
        benchmark_row(name),
        section("benchmark", BenchmarkConfig),
        DATA / "pairs",
    )
    states = state_file(f"row@{name}", row.model, pairs, ORDER_NET)

    @cache
    def trained(train: TrainConfig) -> Trainer:
        print(f"{name}: seed {train.seed}, learning rate {train.learning_rate:g}")
        state = states.with_name(digest(train))
        return train_layout_model(row.model, train, pairs, run_config(), ORDER_NET, state=state)

    choice = choose(row, benchmark, lambda train: trained(train).state.record.best_score)
    count = 1 if name in benchmark.one_seed or benchmark.seconds else benchmark.seeds
    seeds = range(choice.train.seed, choice.train.seed + count)
    first, *others = (trained(choice.train.model_copy(update={"seed": seed})) for seed in seeds)
    about = {
        "seeds": count,
        "steps": first.state.record.step,
        "learning_rate": choice.train.learning_rate,
        "rates_tried": choice.tried,
        "last_gain": choice.last_gain,
        "flat": None if choice.last_gain is None else choice.last_gain < FLAT,
    }
    if first.leads:
        with writing_into(DATA / "benchmark") as out:
            first.write(out / name / "model.safetensors", out / name / "curves")
            for number, trainer in enumerate(others, 1):
                trainer.write(out / name / f"model-{number}.safetensors")
            (out / name / "training.json").write_text(json.dumps(about, indent=2))
        forget(states)


if __name__ == "__main__":
    run(lambda: main(sys.argv[1]))
