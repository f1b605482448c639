"""Commands on one layout or photo."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal, cast

from typer import Argument, Option

from viewshift.apps.pictures.config import DIFFUSION_MODEL, Method
from viewshift.cli.options import (
    Checkpoint,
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


def predict(
    file: Input,
    path: Annotated[
        str,
        Option(
            help="dolly, truck, pan or orbit; a move such as 'forward=0.2 yaw=10'; "
            "keyframes joined by ';'; or a file of keyframes or cameras."
        ),
    ],
    out: Out,
    amount: Annotated[
        float | None, Option(help="How far: degrees for pan and orbit, else median depths.")
    ] = None,
    frames: Annotated[
        int | None, Option(help="The number of views (48 for presets and keyframes).")
    ] = None,
    scene_depth: Annotated[
        float | None, Option(help="The input's median depth in a camera file's unit.")
    ] = None,
    fov: Fov = None,
    edit: Annotated[
        list[str] | None,
        Option(
            help="Such as 'delete name=painting' or 'move at=300,200 by=40,0 view=12'. Repeatable."
        ),
    ] = None,
    seed: Seed = 0,
    furnish: Furnish = True,
    kind: Kind = "auto",
    zero_based: ZeroBased = False,
    legend: LegendFile = None,
    images: Annotated[
        Method | None, Option(help="Also write pictures, by this method.", show_default=False)
    ] = None,
    exemplar: Annotated[
        Path | None, Option(help="The photo that INPUT describes; for spade, any photo's style.")
    ] = None,
    prompt: Annotated[str | None, Option(help="What controlnet is to show.")] = None,
    image_checkpoint: Annotated[
        str | None, Option(help="Your own SPADE weights, or a ControlNet's hub name or folder.")
    ] = None,
    base_model: Annotated[
        str, Option(help="For controlnet: a hub name or folder.")
    ] = DIFFUSION_MODEL,
    checkpoint: Checkpoint = None,
    model: Annotated[
        str | None, Option(help="package.module:Class, for a checkpoint of your own model.")
    ] = None,
    segmenter: Segmenter = HUB_DEFAULTS["labels"],
    depth_net: DepthNet = HUB_DEFAULTS["depth"],
) -> None:
    """Write the layouts along a camera path, and pictures of them."""
    from viewshift.inputs.edit_text import parse_edit
    from viewshift.inputs.paths import camera_path
    from viewshift.inputs.source import read_photo
    from viewshift.outputs.folder import OutputFolder
    from viewshift.outputs.views import path_files, write_views
    from viewshift.scene.following import follow

    poses, edits = camera_path(path, amount, frames, scene_depth), [*map(parse_edit, edit or [])]
    output = OutputFolder(out, path_files(len(poses)), inputs=filter(None, [file, exemplar]))
    source = read_input(file, kind, zero_based, legend, fov, segmenter, depth_net)
    paint = None
    if images or exemplar or prompt:
        from viewshift.apps.pictures.painters import make_painter

        photo = read_photo(exemplar) if exemplar else None if prompt else source.photo
        paint = make_painter(images, photo, prompt, seed, image_checkpoint, base_model)
    views = follow(source, poses, checkpoint, seed, edits, model, furnish)
    write_views(output, views, poses, source.intrinsics, paint)
    print(f"Wrote {len(poses)} view{'s' * (len(poses) > 1)} to {out}")


def lift(
    file: Input,
    out: Annotated[Path, Option(help="The scene file to write, such as room.scene.")],
    fov: Fov = None,
    seed: Seed = 0,
    furnish: Furnish = True,
    kind: Kind = "auto",
    zero_based: ZeroBased = False,
    legend: LegendFile = None,
    checkpoint: Checkpoint = None,
    segmenter: Segmenter = HUB_DEFAULTS["labels"],
    depth_net: DepthNet = HUB_DEFAULTS["depth"],
) -> None:
    """Build the whole room and save it. Other commands then take it in place of a map."""
    from viewshift.scene.following import scene_of
    from viewshift.scene.saving import refuse_other_file

    refuse_other_file(out)
    source = read_input(file, kind, zero_based, legend, fov, segmenter, depth_net)
    (scene := scene_of(source, checkpoint, seed, furnish)).save(out)
    print(f"Wrote {out}: {scene}")


def topview(
    file: Input,
    out: Out = Path("topview"),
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
    write_files(output, top_view(source, checkpoint, camera_height))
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
    from PIL import Image

    from viewshift.core.labels.vocabulary import PALETTE
    from viewshift.inputs import examples

    source = examples.example(name)
    pixels = source.photo if picture and source.photo is not None else PALETTE[source.layout]
    with file.open("xb") as new:
        Image.fromarray(pixels).save(new, "png")


def studio(
    port: Annotated[int, Option(min=1, max=65535)] = 7860,
    checkpoint: Checkpoint = None,
    segmenter: Segmenter = HUB_DEFAULTS["labels"],
    depth_net: DepthNet = HUB_DEFAULTS["depth"],
) -> None:
    """Move the camera and edit objects in a browser, on this machine only."""
    if find_spec("gradio") is None:
        raise InputError("the studio needs its extra: install viewshift again with [studio]")
    from viewshift.studio.page import serve

    serve(port, checkpoint, segmenter, None if depth_net == "none" else depth_net)
