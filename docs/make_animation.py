"""Draw the README's animation: one generated map, and a walk around the room lifted from it."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.interpolate import PchipInterpolator

import viewshift
from viewshift.core.geometry.pinhole import camera_at, invert, relative_pose
from viewshift.core.labels.vocabulary import PALETTE
from viewshift.inputs.examples import example
from viewshift.scene.shading import lit

SEED, FRAMES = 0, 110
# Metres along x and y, and degrees to the left, from the input's camera.
STOPS = np.array(
    [[0, 0, 0], [0.6, -0.1, 25], [1.3, 0.2, 85], [1.7, 0.4, 170], [1, 0.6, 300], [0, 0, 360]]
)
PANEL, CAPTION, GAP = (432, 243), 24, 6


def walk(scene: viewshift.Scene) -> list[np.ndarray]:
    start = scene.sight.camera_from_scene
    heading, pitch = np.arctan2(start[2, 1], start[2, 0]), -np.arcsin(start[2, 2])
    route = PchipInterpolator(np.linspace(0, 1, len(STOPS)), STOPS)
    cameras = (
        camera_at(invert(start)[:3, 3] + [x, y, 0], heading + np.radians(turn), pitch)
        for x, y, turn in route(np.arange(FRAMES) / FRAMES)
    )
    return [relative_pose(start, camera, scene.unit) for camera in cameras]


def main() -> None:
    layout, frames = example("living-room").layout, []
    scene = viewshift.lift(layout, seed=SEED)
    for view in scene.views(walk(scene)):
        panels = {"one map": PALETTE[layout], "its room": lit(view)}
        frame = Image.new("RGB", (2 * PANEL[0] + GAP, PANEL[1] + CAPTION), "white")
        for index, (title, picture) in enumerate(panels.items()):
            left, font = index * (PANEL[0] + GAP), ImageFont.load_default(15)
            frame.paste(Image.fromarray(picture).resize(PANEL, Image.Resampling.BOX), (left, 0))
            ImageDraw.Draw(frame).text((left + 2, PANEL[1] + 3), title, "black", font)
        frames.append(frame)
    colours = Image.fromarray(np.vstack(frames[::5])).quantize(255)
    first, *rest = (frame.quantize(palette=colours, dither=Image.Dither.NONE) for frame in frames)
    path = Path(__file__).with_name("walk.gif")
    first.save(path, save_all=True, append_images=rest, duration=90, loop=0)


if __name__ == "__main__":
    main()
