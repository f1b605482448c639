"""Where the workspace's segmenter and depth net come from."""

from viewshift.pipeline.perception.config import NetworkConfig, NetworkPlan, Task
from viewshift.pipeline.perception.planning import plan_network
from viewshift.pipeline.sources.config import GENERATED, DataConfig
from viewshift.workspace.common import section, user_path

NETWORKS: dict[str, tuple[Task, str]] = {
    "segmenter": ("labels", "segment"),
    "depth_net": ("depth", "depth"),
}
"""Each stage's task, and its section of the params."""


def network_plan(stage: str) -> NetworkPlan:
    task, name = NETWORKS[stage]
    generated = section("data", DataConfig).source == GENERATED
    return plan_network(task, section(name, NetworkConfig), generated, user_path)
