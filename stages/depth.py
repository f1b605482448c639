"""Give every frame a depth map in the unit of its clip's cameras, and find the cuts."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from viewshift.pipeline.annotation.depth import depth_of_clip
from viewshift.pipeline.annotation.reading import Predict, Reading
from viewshift.pipeline.annotation.tables import depth_table
from viewshift.pipeline.sources.entries import Entry
from viewshift.workspace.footage import Footage
from viewshift.workspace.inference import NetworkName, cache_for, load, reading_of, run_with_network
from viewshift.workspace.per_clip import attempt, cached_table
from viewshift.workspace.running import run


def _networks(network: NetworkName | None, size: int) -> list[Predict]:
    return [partial(load(network).disparity, height=size, width=size)] if network else []


def _table(reading: Reading, answers: list[dict], footage: Footage, entry: Entry) -> pa.Table:
    return depth_table(entry.clip, depth_of_clip(reading, footage.size, *answers))


def depth(network: NetworkName | None, footage: Footage, entry: Entry) -> pa.Table:
    reading = reading_of(footage, entry)
    return _table(reading, reading.ask(*_networks(network, footage.size)), footage, entry)


@dataclass(frozen=True)
class Ahead:
    """This stage's work, done into its cache by an earlier one that decodes the clip anyway."""

    network: NetworkName | None
    cache: Path

    @classmethod
    def here(cls) -> "Ahead":
        network = NetworkName.of("depth_net", "depth")
        return cls(network, cache_for("depth", network))

    def ask(
        self, footage: Footage, entry: Entry, reading: Reading, other: Predict
    ) -> dict[int, Any]:
        """The `other` network's answers. A clip that fails is left for this stage to report."""
        if (path := cached_table(self.cache, entry)).exists():
            return reading.ask(other)[0]
        theirs, *own = reading.ask(other, *_networks(self.network, footage.size))
        attempt(partial(_table, reading, own), footage, (entry, path))
        return theirs


def main() -> None:
    network = NetworkName.of("depth_net", "depth")
    run_with_network("depth", partial(depth, network), network)


if __name__ == "__main__":
    run(main)
