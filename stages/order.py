"""Pretrain OrderNet."""

from viewshift.core.io.weights import save_weights
from viewshift.model.config import OrderConfig
from viewshift.model.training.order import train_order_net
from viewshift.workspace.common import DATA, run, section


def main() -> None:
    network, accuracy = train_order_net(DATA / "pairs", section("order", OrderConfig))
    save_weights(network, DATA / "order" / "order.safetensors", accuracy=accuracy)
    print(f"order: validation accuracy {accuracy}")


if __name__ == "__main__":
    run(main)
