from dataclasses import replace

import diffusers
import numpy as np
import pytest
from footage import room, save, texture
from PIL import Image
from tiny_networks import tiny_pipeline
from typer.testing import CliRunner

import viewshift
from viewshift import Edit, InputError, move
from viewshift.apps.pictures.config import SpadeConfig
from viewshift.apps.pictures.controlnet import conditioning_image
from viewshift.apps.pictures.stills import write_stills
from viewshift.apps.pictures.training import SpadeLesson
from viewshift.cli import app
from viewshift.core.geometry.pinhole import in_frame, relative_pose, reproject, sample_nearest
from viewshift.core.labels.vocabulary import IDS, PALETTE
from viewshift.core.training.trainer import Trainer
from viewshift.pipeline.perception.stills import find_stills

LAYOUT = room()
COLOURS = {"wall": (200, 190, 120), "ceiling": (240, 240, 240), "floor": (110, 70, 40)}
COLOURS |= {"painting": (20, 20, 230), "sofa": (30, 140, 60)}
PHOTO = sum((IDS[name] == LAYOUT)[..., None] * colour for name, colour in COLOURS.items())
PHOTO = (PHOTO + texture(0, 96, 128)[..., None] // 20).astype(np.uint8)
PATH = [np.eye(4), move(right=0.2, yaw=-8), move(forward=0.2), move(yaw=25)]


def pictures(edits=(), poses=PATH, **options):
    views = viewshift.predict(LAYOUT, poses, edits=edits, **options)
    return views, viewshift.render(views, PHOTO)


def is_like(pixels, name):
    return np.abs(pixels - np.array(COLOURS[name]) - 6).max(axis=-1) < 25


def test_no_move_gives_the_photo_and_a_move_carries_its_pixels():
    _, images = pictures(poses=[np.eye(4), move(roll=180)])
    assert images.dtype == np.uint8 and (images[0] == PHOTO).all()
    assert (images[1] == PHOTO[::-1, ::-1]).all(axis=2).mean() > 0.999


def test_a_deleted_painting_is_wall_in_every_view_and_the_rest_is_untouched():
    views, images = pictures([Edit(action="delete", name="painting")], furnish=False)
    painting = IDS["painting"] == LAYOUT
    assert not is_like(images, "painting").any() and is_like(images[0][painting], "wall").all()
    assert (images[0][~painting] == PHOTO[~painting]).all()
    assert is_like(images[views.layouts == IDS["wall"]], "wall").mean() > 0.99


def test_a_moved_object_takes_its_own_pixels_along():
    views, images = pictures([Edit(action="move", name="painting", by=(-40, 0))], PATH[:1])
    before, after = IDS["painting"] == LAYOUT, views.layouts[0] == IDS["painting"]
    assert (after != np.roll(before, -40, axis=1)).sum() < 0.1 * before.sum()
    assert (np.abs(images[0] - np.roll(PHOTO, -40, axis=1).astype(int))[after] <= 2).mean() > 0.9
    assert (images[0][~before & ~after] == PHOTO[~before & ~after]).all()


def test_a_new_object_looks_like_its_class_in_the_photo_or_else_is_generated():
    edits = [Edit(action="add", to="painting", box=(10, 18, 30, 38))]
    views, images = pictures([*edits, Edit(action="relabel", name="sofa", to="bed")], PATH[:1])
    assert is_like(images[0][20:36, 12:28], "painting").all()
    assert is_like(images[0][views.layouts[0] == IDS["bed"]], "sofa").mean() < 0.1


def test_what_was_filled_stays_fixed_along_the_path():
    views, images = pictures(poses=[move(yaw=60), move(yaw=70)], seed=3)
    step = relative_pose(*views.poses)
    uvz = reproject(views.depth[0], views.intrinsics, views.intrinsics, step)
    both = in_frame(uvz) & views.invented[0]
    differences = np.abs(sample_nearest(images[1], uvz) - images[0].astype(int)).max(axis=2)
    assert both.mean() > 0.3 and (differences[both] < 12).mean() > 0.95


def test_spade_keeps_one_style_along_a_path_and_takes_it_from_a_photo():
    views = viewshift.predict(room(75, 131), [np.eye(4), move(yaw=5), np.eye(4)])
    first, second = (viewshift.render(views, seed=seed) for seed in (0, 1))
    assert first.shape == (3, 75, 131, 3) and (first[0] == first[2]).all()
    assert np.abs(first - second.astype(int)).mean() > 3
    dark, light = (viewshift.render(views, one, method="spade") for one in (PHOTO // 2, PHOTO))
    assert dark.mean() < light.mean() - 15
    assert (
        first[0][room(75, 131) == IDS["ceiling"]].mean()
        > first[0][room(75, 131) == IDS["sofa"]].mean() + 30
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "exemplar"}, "needs the photo"),
        ({"method": "controlnet"}, "needs a prompt"),
        ({"exemplar": PHOTO[:, :60]}, "not that layout's photo"),
        ({"exemplar": PHOTO / 255}, "bytes"),
    ],
)
def test_what_cannot_be_rendered_says_why(options, cause):
    with pytest.raises(InputError, match=cause):
        viewshift.render(viewshift.predict(LAYOUT, PATH[:1]), **options)


def test_the_command_writes_an_edited_photos_views(tmp_path):
    files = save(tmp_path / "map.png", LAYOUT), save(tmp_path / "photo.png", PHOTO)
    command = ["predict", files[0], "--exemplar", files[1], "--path", "truck", "--frames", "2"]
    command += ["--edit", "delete name=painting", "--out", tmp_path / "out"]
    assert CliRunner().invoke(app, [*map(str, command)]).exit_code == 0
    images = np.array([Image.open(path) for path in sorted(tmp_path.glob("out/images/*.png"))])
    assert len(images) == 2 and not is_like(images, "painting").any()
    assert (images[0] == PHOTO).all(axis=2).mean() == (IDS["painting"] != LAYOUT).mean()


def test_the_conditioning_image_has_the_model_cards_colours_and_no_blends():
    image = np.array(conditioning_image(PALETTE[LAYOUT], 512))
    card = {(120, 120, 120), (80, 50, 50), (120, 120, 80), (255, 6, 51), (11, 102, 255)}
    assert {*map(tuple, image.reshape(-1, 3).tolist())} == card and image.shape == (440, 592, 3)


def test_controlnet_follows_the_layout_with_one_prompt_and_seed(tmp_path):
    models, views = tiny_pipeline(tmp_path), viewshift.predict(LAYOUT, [*PATH[::3], np.eye(4)])
    images, other = (viewshift.render(views, prompt=prompt, **models) for prompt in "ab")
    assert images.shape == (3, 96, 128, 3) and (images[0] == images[2]).all()
    assert (images[0] != images[1]).any() and (images != other).any()
    deeper = viewshift.render(views, prompt="a", depth_checkpoint=models["checkpoint"], **models)
    nearer = replace(views, depth=views.depth**3)
    assert (viewshift.render(nearer, prompt="a", **models) == images).all()
    other = viewshift.render(nearer, prompt="a", depth_checkpoint=models["checkpoint"], **models)
    assert (deeper != images).any() and (deeper != other).any()


def test_a_picture_that_the_safety_checker_blacks_out_is_made_again(tmp_path, monkeypatch):
    models, views, verdicts = tiny_pipeline(tmp_path), viewshift.predict(LAYOUT, np.eye(4)), []

    def check(self, image, *_):
        withheld = verdicts.pop(0)
        return image * 0 - 1 if withheld else image, [withheld]

    monkeypatch.setattr(diffusers.StableDiffusionControlNetPipeline, "run_safety_checker", check)
    verdicts += [True, False, True, True, True]
    assert viewshift.render(views, prompt="a", **models).any()
    with pytest.raises(InputError, match="safety checker"):
        viewshift.render(views, prompt="a", **models)


def test_spade_learns_from_a_folder_of_photos_with_a_loss_on_features(tmp_path):
    for name in ("train/0", "train/1", "test/2"):
        for kind, pixels in (("images", PHOTO), ("labels", LAYOUT)):
            save(tmp_path / "photos" / f"{name}.png".replace("/", f"/{kind}/"), pixels)
    write_stills(find_stills(tmp_path / "photos", "labels"), 64, tmp_path)
    config = SpadeConfig(
        steps=12, batch=2, width=4, encoder="resnet10t", validations=1, learning_rate=0.01
    )
    (trainer := Trainer(SpadeLesson(config, 64, tmp_path), config)).fit()
    losses = [value for _, name, value in trainer.state.record.curves if name.endswith("features")]
    assert losses[-1] < 0.9 * losses[0] and trainer.state.record.best_score > 0
