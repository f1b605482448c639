"""Label every frame."""

from functools import partial

import pyarrow as pa

from viewshift.pipeline.annotation.tables import labels_table
from viewshift.pipeline.sources.entries import Entry
from viewshift.workspace.footage import Footage
from viewshift.workspace.inference import NetworkName, load, run_with_network
from viewshift.workspace.running import run

BATCH = 4


def segment(network: NetworkName | None, footage: Footage, entry: Entry) -> pa.Table:
    clip, size = footage.read(entry), footage.size
    if network is None:
        labels = [frame.read_truth("labels", size) for frame in clip.frames]
    else:
        batches = (load(network).labels(batch, size, size) for batch in clip.image_batches(BATCH))
        labels = [one for batch in batches for one in batch]
    return labels_table(clip.name, clip.frames, labels)


def main() -> None:
    network = NetworkName.of("segmenter", "labels")
    run_with_network("segment", partial(segment, network), network)


if __name__ == "__main__":
    run(main)
