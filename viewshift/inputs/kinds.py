"""The values of `--kind`. Apart from the readers, so that `--help` need not import them."""

from typing import Literal

Kind = Literal[
    "auto",
    "ids",
    "colours",
    "photo",
    "cityscapes",
    "cityscapes-train",
    "nyu40",
    "colours-bgr",
    "colours-next",
    "colours-previous",
    "oneformer",
    "ade-full",
]
