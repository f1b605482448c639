"""Train the layout model."""

from viewshift.model.config import ModelConfig, TrainConfig
from viewshift.model.training.phases import train_layout_model
from viewshift.workspace.common import DATA, ORDER_NET, REPORTS, run_config, section
from viewshift.workspace.custom_model import allow_workspace_imports, start_weights
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run
from viewshift.workspace.training import forget, state_file


def main() -> None:
    allow_workspace_imports()
    model, config = section("model", ModelConfig), section("train", TrainConfig)
    state = state_file("train", (model, config), DATA / "pairs", ORDER_NET)
    start = start_weights(config)
    trainer = train_layout_model(
        model, config, DATA / "pairs", run_config(), ORDER_NET, start, state
    )
    if trainer.leads:
        with writing_into(DATA / "train") as out, writing_into(REPORTS / "training") as curves:
            trainer.write(out / "model.safetensors", curves)
        forget(state)


if __name__ == "__main__":
    run(main)
