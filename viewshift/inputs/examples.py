"""Generated layouts to try things on."""

import numpy as np

from viewshift.core.geometry.pinhole import centred_lens
from viewshift.pipeline.scenes.cameras import pick_walk
from viewshift.pipeline.scenes.rendering import Shader, look
from viewshift.pipeline.scenes.tours import EXAMPLES, build_world
from viewshift.scene.source import Source

HEIGHT, WIDTH, FX = 432, 768, 0.6
# Each name's world number, and whether it is outdoors.
EXAMPLE_WORLDS = {
    "living-room": (42, False),
    "bedroom": (10, False),
    "kitchen": (21, False),
    "street": (60, True),
}


def example(name: str) -> Source:
    number, outdoors = EXAMPLE_WORLDS[name]
    rng = np.random.default_rng([0, EXAMPLES, number])
    world, lens = build_world(rng, float(outdoors)), centred_lens(HEIGHT, WIDTH, FX)
    pose = pick_walk(world, rng, lens, np.arange(2.0), wide=False)[0]
    view = look(world, lens, pose, HEIGHT, WIDTH)
    return Source(view.labels, lens, photo=Shader(world).picture(view))
