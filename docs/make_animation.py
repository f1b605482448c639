"""Draw the README's animation: a generated room's layout, and the views predicted from it."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import viewshift
from viewshift.core.labels.colours import colour_depth
from viewshift.core.labels.vocabulary import PALETTE
from viewshift.inputs.examples import example

PATH = "forward=0.15 orbit=12; yaw=24 forward=0.1; orbit=-10 forward=0.05; yaw=0"
PANEL, CAPTION = (320, 180), 24


def main() -> None:
    source = example("bedroom")
    views = viewshift.predict(source.layout, viewshift.camera_path(PATH, frames=60))
    frames = []
    for layout, depth in zip(views.layouts, views.depth, strict=True):
        panels = {
            "input": PALETTE[source.layout],
            "predicted layout": PALETTE[layout],
            "predicted depth": colour_depth(depth),
        }
        frame = Image.new("RGB", (3 * PANEL[0] + 12, PANEL[1] + CAPTION), "white")
        for index, (title, picture) in enumerate(panels.items()):
            left = index * (PANEL[0] + 6)
            frame.paste(
                Image.fromarray(np.ascontiguousarray(picture)).resize(PANEL, Image.Resampling.BOX),
                (left, 0),
            )
            ImageDraw.Draw(frame).text(
                (left + 2, PANEL[1] + 3), title, "black", ImageFont.load_default(15)
            )
        frames.append(frame.quantize(128, dither=Image.Dither.NONE))
    frames[0].save(
        Path(__file__).with_name("path.gif"),
        save_all=True,
        append_images=frames[1:],
        duration=80,
        loop=0,
    )


if __name__ == "__main__":
    main()
