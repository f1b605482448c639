"""Generated rooms for the speed benchmarks. No other script or test uses these."""

import sys
from pathlib import Path

import numpy as np

import viewshift
from viewshift.core.geometry.pinhole import centred_lens
from viewshift.core.io.png import encode_rgb
from viewshift.core.labels.vocabulary import PALETTE
from viewshift.pipeline.scenes.cameras import pick_walk
from viewshift.pipeline.scenes.rendering import Shader, look
from viewshift.pipeline.scenes.tours import EXAMPLES, build_world
from viewshift.scene.source import Source

SIZES = {"small": (512, 512), "large": (1216, 2160)}
"""The second has ten times the pixels."""
FIRST_WORLD = 7000


def room(number: int, height: int, width: int) -> Source:
    rng = np.random.default_rng([0, EXAMPLES, FIRST_WORLD + number])
    world, lens = build_world(rng, 0.0), centred_lens(height, width, 0.65)
    view = look(world, lens, pick_walk(world, rng, lens, np.arange(2.0), False)[0], height, width)
    return Source(view.labels, lens, photo=Shader(world).picture(view))


def write_inputs(folder: Path) -> None:
    for number, (name, size) in enumerate(SIZES.items()):
        source = room(number, *size)
        (own := folder / name).mkdir()
        (own / "map.png").write_bytes(encode_rgb(PALETTE[source.layout]))
        (own / "photo.png").write_bytes(encode_rgb(source.photo))
        np.save(own / "layout.npy", source.layout)
        np.save(own / "photo.npy", source.photo)
        viewshift.lift(source.layout).save(own / "room.scene")


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1]))
