"""Commands that lift a room, edit it, and film it."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from viewshift.apps.pictures.config import DIFFUSION_MODEL, Method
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
from viewshift.outputs.generators import GeneratorName
from viewshift.pipeline.perception.config import HUB_DEFAULTS

Edits = Annotated[
    list[str] | None,
    Option(
        help="Such as 'delete painting', 'move sofa right=0.5m' or "
        "'add armchair left of sofa'. Repeatable."
    ),
]
DepthFile = Annotated[
    Path | None, Option(help="Your own depth: a 16-bit PNG in millimetres, or a .npy in metres.")
]


def predict(
    file: Input,
    path: Annotated[
        str,
        Option(
            help="dolly, truck, pan, turn or orbit; 'orbit sofa', 'walk to sofa' or "
            "'look at sofa'; "
            "a move such as 'forward=1.5m yaw=10'; "
            "keyframes joined by ';'; or a file of keyframes or cameras."
        ),
    ],
    out: Out,
    generator: Annotated[
        GeneratorName | None,
        Option("--for", help="Also write control/, as this generator takes it."),
    ] = None,
    amount: Annotated[
        str | None, Option(help="How far: degrees, metres such as 1.5m, or else median depths.")
    ] = None,
    frames: Annotated[
        int | None, Option(help="The number of views (48 for presets and keyframes).")
    ] = None,
    size: Annotated[str | None, Option(help="Of the views, such as 1280x720.")] = None,
    fps: Annotated[float | None, Option(help="Of the videos (16, or the generator's).")] = None,
    scene_depth: Annotated[
        float | None, Option(help="The input's median depth in a camera file's unit.")
    ] = None,
    fov: Fov = None,
    depth: DepthFile = None,
    edit: Edits = None,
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
    prompt: Annotated[str | None, Option(help="What controlnet, or cosmos, is to show.")] = None,
    image_checkpoint: Annotated[
        str | None, Option(help="Your own SPADE weights, or a ControlNet's hub name or folder.")
    ] = None,
    depth_checkpoint: DepthControlNet = None,
    base_model: BaseModel = DIFFUSION_MODEL,
    checkpoint: Checkpoint = None,
    model: Annotated[
        str | None, Option(help="package.module:Class, for a checkpoint of your own model.")
    ] = None,
    segmenter: Segmenter = HUB_DEFAULTS["labels"],
    depth_net: DepthNet = HUB_DEFAULTS["depth"],
) -> None:
    """Write the views along a camera path, with pictures, controls, a plan and a 3D file."""
    from viewshift.api.files import prepare_shot
    from viewshift.scene.edit_text import parse_edit

    edits, sides = [*map(parse_edit, edit or [])], _read_size(size)
    source = read_input(file, kind, zero_based, legend, fov, segmenter, depth_net, depth)
    shot = prepare_shot(
        source,
        path,
        generator=generator,
        amount=amount,
        frames=frames,
        scene_depth=scene_depth,
        size=sides,
        fps=fps,
        edits=edits,
        seed=seed,
        furnish=furnish,
        images=images,
        exemplar=exemplar,
        prompt=prompt,
        image_checkpoint=image_checkpoint,
        depth_checkpoint=depth_checkpoint,
        base_model=base_model,
        checkpoint=checkpoint,
        model=model,
    )
    shot.write(out, inputs=filter(None, (file, exemplar, depth, legend, Path(path[:200]))))
    for note in shot.take.notes:
        print(f"note: {note}")
    print(f"Wrote {(count := len(shot.take.poses))} view{'s' * (count > 1)} to {out}")


def _read_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (sides := re.fullmatch(r"\s*(\d{1,9})\s*[xX×*,]\s*(\d{1,9})\s*", text)):
        raise InputError(f"--size is a width and a height, such as 1280x720, not '{text}'")
    return int(sides[1]), int(sides[2])


def lift(
    file: Input,
    out: Annotated[
        str | None, Option(help="The file to write: room.scene, or room.glb for 3D tools.")
    ] = None,
    edit: Edits = None,
    fov: Fov = None,
    depth: DepthFile = None,
    seed: Seed = 0,
    furnish: Furnish = True,
    kind: Kind = "auto",
    zero_based: ZeroBased = False,
    legend: LegendFile = None,
    checkpoint: Checkpoint = None,
    segmenter: Segmenter = HUB_DEFAULTS["labels"],
    depth_net: DepthNet = HUB_DEFAULTS["depth"],
) -> None:
    """Build the whole room, edit it, list its objects, and save it for other commands to take."""
    from viewshift.outputs.listing import print_objects
    from viewshift.scene.edit_text import parse_edit
    from viewshift.scene.following import scene_of
    from viewshift.scene.saving import refuse_other_file

    edits = [*map(parse_edit, edit or [])]
    if out is not None:
        if out.endswith(("/", "\\")):
            raise InputError(f"--out names a file here, such as {out}room.scene")
        refuse_other_file(Path(out))
    source = read_input(file, kind, zero_based, legend, fov, segmenter, depth_net, depth)
    scene = scene_of(source, checkpoint, seed, furnish).edit(edits)
    print_objects(scene)
    if out is not None:
        scene.save(out)
    print(scene if out is None else f"Wrote {out}: {scene}")
