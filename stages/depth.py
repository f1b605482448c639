"""Give every frame a depth map in the unit of its clip's cameras, and find the cuts."""

from functools import partial

import pyarrow as pa

from viewshift.pipeline.annotation.depth import depth_of_clip
from viewshift.pipeline.annotation.tables import depth_table
from viewshift.pipeline.sources.entries import Entry
from viewshift.workspace.footage import Footage
from viewshift.workspace.inference import NetworkName, load, run_with_network
from viewshift.workspace.running import run


def depth(network: NetworkName | None, footage: Footage, entry: Entry) -> pa.Table:
    size = footage.size
    predict = partial(load(network).disparity, height=size, width=size) if network else None
    return depth_table(entry.clip, depth_of_clip(footage.read(entry), size, predict))


def main() -> None:
    network = NetworkName.of("depth_net", "depth")
    run_with_network("depth", partial(depth, network), network)


if __name__ == "__main__":
    run(main)
