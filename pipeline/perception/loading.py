"""Open any segmenter or depth net."""

from pathlib import Path

from viewshift.core.io.weights import require_finite
from viewshift.core.runtime.device import best_device
from viewshift.pipeline.perception.config import Task
from viewshift.pipeline.perception.fetching import loading_from_hub
from viewshift.pipeline.perception.fitted import DESCRIPTION_FILE, FittedNetwork
from viewshift.pipeline.perception.network import Network


def load_network(location: str | Path, task: Task) -> Network:
    """From a hub name, or from a folder saved by this project, by smp or by transformers."""
    network: Network
    if Path(location, "viewshift").is_dir():
        # A copy of a workspace's data/segmenter or data/depth_net.
        location = Path(location, "viewshift")
    with loading_from_hub(str(location)):
        if Path(location, DESCRIPTION_FILE).is_file():
            network = FittedNetwork.load(Path(location), task)
        else:
            # transformers takes seconds to import, and a fitted ResNet has no need of it.
            from viewshift.pipeline.perception.hub import load_hub_network

            network = load_hub_network(str(location), task)
    require_finite(network.state_dict(), location)
    return network.to(best_device()).eval()
