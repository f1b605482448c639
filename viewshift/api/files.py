"""The files of `viewshift predict` and `viewshift topview`, from Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from viewshift.api.arguments import as_director, as_photo, as_source
from viewshift.apps.pictures.config import Method
from viewshift.apps.pictures.painters import make_painter, needs_network
from viewshift.core.errors import InputError
from viewshift.outputs.controls import Controls, control_size
from viewshift.outputs.floor_plan import FloorPlan
from viewshift.outputs.generators import GeneratorName, generator_named
from viewshift.outputs.sketch import Sketch
from viewshift.outputs.views import USUAL_RATE, Shot
from viewshift.scene import checks
from viewshift.scene.edits import Edit
from viewshift.scene.following import Director, Take, follow
from viewshift.scene.framing import Size
from viewshift.scene.scene import Scene
from viewshift.scene.source import Source

MAX_RATE = 240


def prepare_shot(
    source: Source | Scene | ArrayLike,
    path: str | Path | ArrayLike | Director,
    *,
    generator: GeneratorName | None = None,
    amount: float | str | None = None,
    frames: int | None = None,
    scene_depth: float | None = None,
    size: Size | None = None,
    fps: float | None = None,
    edits: Sequence[Edit | str] = (),
    seed: int = 0,
    furnish: bool = True,
    images: Method | None = None,
    exemplar: ArrayLike | str | Path | None = None,
    prompt: str | None = None,
    image_checkpoint: str | Path | None = None,
    depth_checkpoint: str | Path | None = None,
    base_model: str | Path | None = None,
    checkpoint: str | Path | None = None,
    model: str | None = None,
) -> Shot:
    """The options are those of `viewshift predict`, whose `--for` is `generator` here."""
    if not (fps is None or 1 <= fps <= MAX_RATE):
        raise InputError(f"--fps must be from 1 to {MAX_RATE}")
    source = source if isinstance(source, Source) else as_source(source)
    photo = source.photo if exemplar is None else as_photo(exemplar)
    target = None if generator is None else generator_named(generator)
    if target:
        size = control_size(target, size, source.layout.shape, photo is not None)
        is_text = isinstance(path, str | Path) or callable(path)
        frames = target.frames_for(frames if is_text else len(checks.checked_poses(path)))  # type: ignore[arg-type]
    direct = as_director(path, amount, frames, scene_depth)
    # With a generator, a prompt and a photo are meant for it, and ask for no pictures of ours.
    paint, by_network = None, False
    if images or (not target and (prompt or exemplar is not None)):
        text = prompt if images == "controlnet" or not target else None
        style = None if text and (target or exemplar is None) else photo
        paint = make_painter(
            images, style, text, seed, image_checkpoint, base_model, depth_checkpoint
        )
        by_network = needs_network(images, style, text)
    take = follow(
        source, direct, checkpoint, seed, checks.checked_edits(edits), model, furnish, size
    )
    if not len(take.poses):
        raise InputError("the path has no poses")
    rate, controls = fps or (target and target.rate) or USUAL_RATE, None
    if target:
        carry = paint if images == "exemplar" else None
        if photo is not None and not carry:
            carry = make_painter("exemplar", photo, seed=seed)
        controls = Controls(target, take, rate, carry, prompt)
    return Shot(take, paint, rate, controls, by_network)


def save_shot(
    source: Source | Scene | ArrayLike,
    path: str | Path | ArrayLike,
    out: str | Path,
    **options: Any,
) -> Take:
    """`viewshift predict`, with the options of `prepare_shot`. `path` may also be poses.

    The result has the edited `scene`, the `poses`, and `notes` on the path.
    """
    (shot := prepare_shot(source, path, **options)).write(Path(out))
    return shot.take


def floor_plan(scene: Scene, poses: ArrayLike | None = None) -> Sketch:
    """A room from above, with a path if one is given. `.png()` and `.svg()` give a file's bytes."""
    if not isinstance(scene, Scene):
        raise InputError("floor_plan takes what viewshift.lift returns")
    return FloorPlan(scene, None if poses is None else checks.checked_poses(poses)).sketch()
