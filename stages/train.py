"""Train the layout model."""

from viewshift.core.training.trainer import Outputs
from viewshift.model.config import ModelConfig, TrainConfig
from viewshift.model.training.layouts import train_layout_model
from viewshift.workspace.common import DATA, REPORTS, run, run_config, section
from viewshift.workspace.custom_model import allow_workspace_imports, start_weights
from viewshift.workspace.training import state_file


def main() -> None:
    allow_workspace_imports()
    model, config = section("model", ModelConfig), section("train", TrainConfig)
    pairs, order_net = DATA / "pairs", DATA / "order" / "order.safetensors"
    state = state_file("train", (model, config), pairs, order_net, DATA / "plans" / "train.json")
    outputs = Outputs(DATA / "train" / "model.safetensors", REPORTS / "training", state)
    train_layout_model(
        model, config, pairs, outputs, run_config(), order_net, start_weights(config)
    )


if __name__ == "__main__":
    run(main)
