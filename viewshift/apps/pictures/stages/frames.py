"""Put each clip's frames beside their labels, at the layouts' size, for SPADE to train on."""

import pyarrow as pa

from viewshift.core.io import png
from viewshift.core.io.images import stretch_smooth
from viewshift.pipeline.sources.entries import Entry
from viewshift.workspace.common import DATA, OWN
from viewshift.workspace.footage import Footage
from viewshift.workspace.owning import writing_into
from viewshift.workspace.per_clip import Done, run_per_clip, write_bundles, write_skipped
from viewshift.workspace.running import run


def frames(footage: Footage, entry: Entry) -> pa.Table:
    small = (
        stretch_smooth(one, footage.size, footage.size) for one in footage.read(entry).images()
    )
    table = footage.table("clean", entry).select(["clip", "time", "labels"])
    images = pa.array(map(png.encode_picture, small), pa.binary())
    return table.append_column("image", images).replace_schema_metadata()


def gather(done: Done, skipped: dict[str, str]) -> None:
    with writing_into(DATA / "frames") as out:
        write_bundles(done, out / OWN, by_split=True)
        write_skipped(skipped, out / OWN)


def main() -> None:
    run_per_clip("frames", frames, None, ("clean",), gather=gather)


if __name__ == "__main__":
    run(main)
