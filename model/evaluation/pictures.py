"""Pictures and charts as data URIs, so that a page stands alone."""

import base64
import io
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from viewshift.core.io.images import stretch_nearest, stretch_smooth
from viewshift.core.labels.vocabulary import PALETTE

TILE_HEIGHT = 128


def _uri(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def picture(rgb: np.ndarray, kind: str = "png") -> str:
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, kind)
    return _uri(kind, file.getvalue())


def tile(image: np.ndarray, aspect: float, smooth: bool = False) -> np.ndarray:
    """Layouts are stored square; people see them in the frame's own shape."""
    stretch = stretch_smooth if smooth else stretch_nearest
    return stretch(image, TILE_HEIGHT, round(TILE_HEIGHT * np.clip(aspect, 0.3, 3)))


def layout_picture(layout: np.ndarray, aspect: float) -> str:
    return picture(tile(PALETTE[layout], aspect))


def chart(
    lines: Mapping[str, tuple[np.ndarray, np.ndarray]], x: str, y: str, log: bool = False
) -> str:
    figure = Figure(figsize=(5.6, 3.6), layout="constrained")
    axes = figure.subplots()
    for index, (name, (xs, ys)) in enumerate(lines.items()):
        style = "-" if index < 10 else "--"
        axes.plot(
            xs,
            ys,
            style,
            label=name.replace("$", r"\$"),
            marker="o" if len(xs) < 12 else None,
            markersize=3,
        )
    axes.set(xlabel=x, ylabel=y, yscale="log" if log else "linear")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=130)
    return _uri("png", file.getvalue())
