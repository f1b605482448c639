"""Commands on one layout or photo."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal, cast

from typer import Argument, Option

from viewshift.apps.pictures.config import DIFFUSION_MODEL
from viewshift.cli.options import (
    BaseModel,
    Checkpoint,
    DepthControlNet,
    DepthNet,
    Fov,
    Furnish,
    Input,
    Kind,
    LegendFile,
    Out,
    Seed,
    Segmenter,
    ZeroBased,
    read_input,
)
from viewshift.core.errors import InputError
from viewshift.pipeline.perception.config import HUB_DEFAULTS


def topview(
    file: Input,
    out: Out = Path("topview"),
    seed: Seed = 0,
    furnish: Furnish = True,
    camera_height: Annotated[float, Option(min=0.3, max=10, help="Metres, for a street.")] = 1.65,
    fov: Fov = None,
    kind: Kind = "auto",
    zero_based: ZeroBased = False,
    legend: LegendFile = None,
    checkpoint: Checkpoint = None,
    segmenter: Segmenter = HUB_DEFAULTS["labels"],
    depth_net: DepthNet = "none",
) -> None:
    """Draw a street's road and sidewalk from above, or a room's floor plan."""
    from viewshift.apps.topview.command import FILES, top_view
    from viewshift.outputs.folder import OutputFolder, write_files

    output = OutputFolder(out, FILES, inputs=[file])
    source = read_input(file, kind, zero_based, legend, fov, segmenter, depth_net)
    write_files(output, top_view(source, checkpoint, camera_height, seed, furnish))
    print(f"Wrote {out / FILES[0]}")


def factor(
    image: Annotated[Path, Argument(help="A picture of a room.")],
    out: Out = Path("factored"),
    layout: Annotated[Path | None, Option(help="Its label map, in place of the segmenter.")] = None,
    fov: Fov = None,
    zero_based: ZeroBased = False,
    legend: LegendFile = None,
    checkpoint: Checkpoint = None,
    segmenter: Segmenter = HUB_DEFAULTS["labels"],
) -> None:
    """Write a picture's room and objects in 3D, as a GLB file and a figure."""
    from viewshift.apps.factored.command import FILES, factor
    from viewshift.inputs.source import photo_fov, read_photo
    from viewshift.outputs.folder import OutputFolder, write_files

    output = OutputFolder(out, FILES, inputs=filter(None, [image, layout]))
    photo, kind = read_photo(image), cast(Kind, "auto" if layout else "photo")
    source = read_input(
        layout or image, kind, zero_based, legend, fov or photo_fov(image), segmenter, "none"
    )
    write_files(output, factor(photo, source.layout, source.intrinsics, checkpoint))
    print(f"Wrote {out / FILES[0]}")


def example(
    file: Annotated[Path, Argument(help="The PNG to write.")],
    name: Literal["living-room", "bedroom", "kitchen", "street"] = "living-room",
    picture: Annotated[bool, Option("--picture", help="Its picture, in place of its map.")] = False,
) -> None:
    """Write a generated colour map to try `predict` on."""
    from viewshift.core.io.png import encode_rgb
    from viewshift.core.labels.vocabulary import PALETTE
    from viewshift.inputs import examples

    source = examples.example(name)
    pixels = source.photo if picture and source.photo is not None else PALETTE[source.layout]
    data = encode_rgb(pixels)
    if file.exists() and file.read_bytes() != data:
        raise InputError(f"{file} exists, and is not this example; choose another name")
    file.write_bytes(data)


def studio(
    port: Annotated[int, Option(min=1, max=65535)] = 7860,
    checkpoint: Checkpoint = None,
    segmenter: Segmenter = HUB_DEFAULTS["labels"],
    depth_net: DepthNet = HUB_DEFAULTS["depth"],
    controlnet: Annotated[
        str | None, Option(help="For pictures from a prompt: a hub name or folder.")
    ] = None,
    depth_checkpoint: DepthControlNet = None,
    base_model: BaseModel = DIFFUSION_MODEL,
) -> None:
    """Walk through a room, rearrange it and film it, in a browser on this machine only."""
    if not all(map(find_spec, ("starlette", "uvicorn"))):
        raise InputError("the studio needs its extra: install viewshift again with [studio]")
    from viewshift.studio.server import serve
    from viewshift.studio.tab import Networks

    depth = None if depth_net == "none" else depth_net
    serve(port, Networks(checkpoint, segmenter, depth, controlnet, depth_checkpoint, base_model))
