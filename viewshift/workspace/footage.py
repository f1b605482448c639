"""The indexed clips, and the tables that earlier stages wrote for them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from viewshift.core.errors import InputError
from viewshift.core.io import bundles
from viewshift.pipeline.annotation import tables
from viewshift.pipeline.annotation.tables import DepthView, Objects
from viewshift.pipeline.sources.clip import Clip
from viewshift.pipeline.sources.entries import Entry
from viewshift.pipeline.sources.index import read_index
from viewshift.workspace.common import DATA, OWN, source_folder

SKIPPED_FILE = "_skipped.json"


@dataclass(frozen=True)
class Footage:
    """Its paths are absolute, so that a worker on another machine can use it."""

    source: Path
    data: Path
    size: int
    carry: float = 0

    @classmethod
    def from_index(cls) -> "Footage":
        if not (DATA / "index" / "source.json").is_file():
            raise InputError("there is no data/index here; run `dvc repro` in a workspace first")
        if (DATA / "plans" / "segmenter.json").is_file() and not (
            DATA / "segmenter" / OWN
        ).is_dir():
            raise InputError("viewshift 0.1.0 wrote this workspace; run `viewshift upgrade` in it")
        settings = json.loads((DATA / "index" / "source.json").read_bytes())
        return cls(source_folder(settings.pop("source")).absolute(), DATA.absolute(), **settings)

    def entries(self) -> list[Entry]:
        """Refused clips included."""
        return read_index(self.data / "index" / "clips.parquet")

    def digests(self, stage: str) -> dict[str, str]:
        folder = self.data / stage if stage == "pairs" else self.data / stage / OWN
        return bundles.clip_digests(folder.rglob("*.parquet"))

    def with_tables(self, *stages: str) -> list[Entry]:
        done = [self.digests(stage) for stage in stages]
        usable = (entry for entry in self.entries() if entry.status != "refused")
        return [entry for entry in usable if all(entry.clip in clips for clips in done)]

    def read(self, entry: Entry) -> Clip:
        return entry.read(self.source)

    def table(self, stage: str, entry: Entry) -> pa.Table:
        return bundles.read_clip_table(self.data / stage / OWN, entry.clip)

    def views(self, entry: Entry) -> list[DepthView]:
        return tables.read_depth(self.table("depth", entry))

    def tracked(self, entry: Entry) -> list[Objects]:
        return tables.read_objects(self.table("track", entry))


def read_skipped(stage: str) -> dict[str, str]:
    return json.loads((DATA / stage / SKIPPED_FILE).read_bytes())


def network_about(stage: str) -> dict[str, Any]:
    """The `revision` of the segmenter or the depth net, and its scores if it was fitted here."""
    return json.loads((DATA / stage / OWN / "about.json").read_bytes())
