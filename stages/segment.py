"""Label every frame. While a clip's pictures are decoded, its depth is made for `depth` too."""

from functools import partial

import pyarrow as pa

from viewshift.pipeline.annotation.carrying import carried_labels
from viewshift.pipeline.annotation.tables import labels_table
from viewshift.pipeline.sources.entries import Entry
from viewshift.stages import depth
from viewshift.workspace.footage import Footage
from viewshift.workspace.inference import NetworkName, load, reading_of, run_with_network
from viewshift.workspace.running import run


def segment(
    network: NetworkName | None, ahead: depth.Ahead, footage: Footage, entry: Entry
) -> pa.Table:
    reading, size = reading_of(footage, entry), footage.size
    clip = reading.clip
    if network is None:
        labels = [frame.read_truth("labels", size) for frame in clip.frames]
        return labels_table(clip.name, clip.frames, labels)
    answer = load(network).votes if reading.reach else load(network).labels
    answers = ahead.ask(footage, entry, reading, partial(answer, height=size, width=size))
    labels = [*carried_labels(reading, answers)] if reading.reach else [*answers.values()]
    return labels_table(clip.name, clip.frames, labels, carried=bool(reading.reach))


def main() -> None:
    network = NetworkName.of("segmenter", "labels")
    run_with_network("segment", partial(segment, network, depth.Ahead.here()), network)


if __name__ == "__main__":
    run(main)
