"""Lines, areas and words on a square page, as PNG and as SVG."""

from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from viewshift.core.io.png import encode_rgb

Colour = tuple[int, ...]
OVERSAMPLING = 2


@dataclass
class Sketch:
    side: int
    paper: Colour
    letter_height: int
    shapes: list[tuple[np.ndarray, Colour | None, Colour | None, float]] = field(
        default_factory=list
    )
    words: list[tuple[np.ndarray, str, Colour]] = field(default_factory=list)
    """Centred on their points, and above every shape."""

    def shape(
        self,
        points: np.ndarray,
        fill: Colour | None = None,
        line: Colour | None = None,
        width: float = 1.5,
    ) -> None:
        """In pixels. Only one that is filled is closed."""
        self.shapes.append((np.vstack([points, points[:1]]) if fill else points, fill, line, width))

    def png(self) -> bytes:
        page = Image.new("RGB", (OVERSAMPLING * self.side,) * 2, self.paper)
        pen, font = ImageDraw.Draw(page), ImageFont.load_default(OVERSAMPLING * self.letter_height)
        for points, fill, line, width in self.shapes:
            corners = (OVERSAMPLING * points).ravel().tolist()
            if fill:
                pen.polygon(corners, fill)
            if line:
                pen.line(corners, line, round(OVERSAMPLING * width), joint="curve")
        for point, text, colour in self.words:
            pen.text(tuple(OVERSAMPLING * point), text, colour, font, anchor="mm")
        return encode_rgb(np.array(page.reduce(OVERSAMPLING)))

    def svg(self) -> bytes:
        size = {"width": str(self.side), "height": str(self.side)}
        page = Element(
            "svg", size, xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {self.side} {self.side}"
        )
        SubElement(page, "rect", size, fill=_hex(self.paper))
        for points, fill, line, width in self.shapes:
            style = {
                "fill": _hex(fill),
                "stroke": _hex(line),
                "stroke-width": f"{width:g}",
                "stroke-linejoin": "round",
            }
            SubElement(
                page, "polyline", style, points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points)
            )
        font = {
            "font-family": "sans-serif",
            "font-size": str(self.letter_height),
            "text-anchor": "middle",
        }
        for (x, y), text, colour in self.words:
            SubElement(
                page, "text", font, x=f"{x:.1f}", y=f"{y:.1f}", dy="0.35em", fill=_hex(colour)
            ).text = text
        return tostring(page)


def _hex(colour: Colour | None) -> str:
    return f"#{bytes(colour).hex()}" if colour else "none"
