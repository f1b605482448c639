"""The options that say how to read an input, which several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from viewshift.inputs import kinds

if TYPE_CHECKING:
    from viewshift.scene.source import Source

Input = Annotated[Path, Argument(metavar="INPUT", help="A label map, a photo or a scene.")]
Out = Annotated[Path, Option(help="The folder to write.")]
Fov = Annotated[
    float | None, Option(help="Horizontal field of view in degrees (else EXIF's, or estimated).")
]
Kind = Annotated[kinds.Kind, Option(help="What INPUT holds; ids and colours are ADE20K's.")]
ZeroBased = Annotated[bool, Option("--zero-based", help="Ids count from 0 (wall); 255 is unknown.")]
LegendFile = Annotated[Path | None, Option(help="Lines such as '#ff0000 sofa' or '7 table'.")]
Checkpoint = Annotated[Path | None, Option(help="Your own weights, in place of the packaged ones.")]
Seed = Annotated[int, Option(min=0, help="Draws the furniture that the input does not show.")]
Furnish = Annotated[bool, Option(help="Without it, the likeliest view: no invented objects.")]
Segmenter = Annotated[str, Option(help="For photos: a hub name or a saved model's folder.")]
DepthNet = Annotated[str, Option(help="Likewise; 'none' predicts depth from the layout.")]
DepthControlNet = Annotated[
    str | None, Option(help="The ControlNet for depth: a hub name, a folder, or none.")
]
BaseModel = Annotated[str, Option(help="For controlnet: a hub name or folder.")]


def read_input(
    file: Path,
    kind: Kind,
    zero_based: bool,
    legend: Path | None,
    fov: float | None,
    segmenter: str,
    depth_net: str,
    depth: Path | None = None,
) -> "Source":
    from viewshift.inputs.depth_files import with_depth_file
    from viewshift.inputs.label_maps import Reading
    from viewshift.inputs.legend import Legend, read_legend
    from viewshift.inputs.source import read_source

    reading = Reading(kind, zero_based, read_legend(legend) if legend else Legend())
    network = None if depth or depth_net == "none" else depth_net
    source = read_source(file, reading, fov, segmenter, network)
    for note in source.notes:
        print(f"note: {note}")
    return with_depth_file(source, depth) if depth else source
