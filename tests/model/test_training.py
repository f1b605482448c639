import json
import shutil
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from footage import on_the_cpu, run_stages, stop_once_at, write_params
from safetensors.torch import save_file

from viewshift.apps.pictures.spade import Spade
from viewshift.core.errors import InputError
from viewshift.core.geometry.warp import warp_layout
from viewshift.core.runtime.config import RunConfig
from viewshift.core.training import stream, trainer
from viewshift.core.training.loader import load_batches
from viewshift.model.batch import Query, Target, collate, make_query
from viewshift.model.blocks.objects import Cutouts, ObjectSet, masks_of
from viewshift.model.building import build_model
from viewshift.model.checkpoint import load_model, save_model
from viewshift.model.config import BUILT_IN, ModelConfig, OrderConfig, TrainConfig
from viewshift.model.evaluation.methods import PLAIN, model_methods
from viewshift.model.evaluation.scoring import Scoreboard
from viewshift.model.training.data import mirrored, spread_pairs
from viewshift.model.training.layouts import LayoutLesson
from viewshift.model.training.objects import ObjectLesson
from viewshift.model.training.order import OrderLesson
from viewshift.model.training.phases import train_layout_model
from viewshift.model.training.roughen import roughened
from viewshift.pipeline.scenes.layout_pairs import write_layout_pairs

ABLATIONS = [
    {"camera_in_attention": False, "order_net": False},
    {"blocks": 0, "refine": False, "additions": []},
    {"loss": {"layout": 0, "presence": 0, "adversarial": 0}},
]


@pytest.fixture(scope="module")
def pairs(annotated):
    return list(spread_pairs(annotated / "data/pairs/train", 4))[:2]


def run(annotated, folder, model=None, start=None, **settings):
    folder.mkdir(exist_ok=True)
    config = TrainConfig(
        **{"steps": 3, "batch": 2, "validations": 1, "validation_pairs": 2} | settings
    )
    model = model or ModelConfig(width=16)
    shards = annotated / "data/pairs"
    learner = train_layout_model(model, config, shards, start=start, state=folder / "state")
    learner.write(folder / "m.safetensors", folder / "curves")
    return folder / "m.safetensors"


@pytest.mark.parametrize(
    "changes", [{"name": n} for n in BUILT_IN] + [{"name": "paper"} | a for a in ABLATIONS]
)
def test_every_model_learns_and_predicts_the_same_after_saving(annotated, pairs, tmp_path, changes):
    torch.manual_seed(0)
    model = build_model(ModelConfig(width=32, **changes))
    config = TrainConfig(decay=False, learning_rate=3e-3)
    learner = trainer.Trainer(LayoutLesson(model, config, annotated / "data/pairs"), config)
    steps = [learner.step(collate(pairs), 0) for _ in range(14)]
    losses = [
        sum(v.item() for k, v in step.items() if k not in ("adversarial", "discriminator"))
        for step in steps
    ]
    assert np.mean(losses[-3:]) < 0.9 * np.mean(losses[:3])
    save_model(model, tmp_path / "m")
    query = make_query(pairs, model.device, with_depth=False)
    with torch.inference_mode():
        before, after = (
            model.eval().predict(query),
            load_model(tmp_path / "m").to(model.device).predict(query),
        )
    assert before.shape == (2, 128, 128) and torch.equal(before, after)


@pytest.mark.parametrize("name", BUILT_IN)
def test_mixed_precision_hardly_changes_a_loss(pairs, name):
    """It is how a GPU trains."""
    torch.manual_seed(0)
    model, batch, totals = build_model(ModelConfig(name=name, width=32)), collate(pairs), []
    for mixed in (False, True):
        torch.manual_seed(0)
        with torch.autocast("cpu", torch.bfloat16, mixed):
            totals.append(sum(model.losses(Query.of(batch), Target.of(batch)).terms.values()))
        totals[-1].backward()
    assert totals[1].item() == pytest.approx(totals[0].item(), rel=0.03)


def test_a_briefly_trained_model_beats_copying_on_other_rooms(tmp_path):
    """The faithful one, which starts as a copy and must learn what a move does."""
    for number in (*range(14), 51):
        write_layout_pairs(tmp_path, 0, number)
    config = TrainConfig(steps=400, batch=4, objects_alone=0.98, validations=1, validation_pairs=2)
    model = train_layout_model(ModelConfig(width=64, additions=[]), config, tmp_path).lesson.model
    methods = model_methods("model", model) | {"copy": PLAIN["copy"]}
    found = Scoreboard(methods, None).run(spread_pairs(tmp_path / "val", None)).summary()
    assert found["model"]["miou"] > found["copy"]["miou"] + 0.05


def test_the_loader_cuts_objects_as_the_model_does(annotated):
    folder, share = annotated / "data/pairs", stream.Share(0, 6)
    lessons = (
        kind(build_model(ModelConfig()), TrainConfig(), folder)
        for kind in (ObjectLesson, LayoutLesson)
    )
    cut, whole = (next(lesson.batches(share)) for lesson in lessons)
    rows = next(stream.stream_rows(folder / "train", share))[0]
    assert {*map(bool, cut["pose"][:, 0, 3] * torch.tensor([r["pose"][3] for r in rows]) < 0)} == {
        True,
        False,
    }
    by_pose = {tuple(pose.flatten().tolist()): at for at, pose in enumerate(whole["pose"])}
    matched = [(at, by_pose.get(tuple(p.flatten().tolist()))) for at, p in enumerate(cut["pose"])]
    query, target = Query.of(whole), Target.of(whole)
    objects = ObjectSet.from_maps(query.instances, query.layout)
    truth = Cutouts.of(masks_of(target.instances, objects.ids))
    matched = [(ours, theirs) for ours, theirs in matched if theirs is not None]
    assert matched
    for ours, theirs in matched:
        assert torch.equal(cut["classes"][ours, :3], objects.classes[theirs, :3])
        assert torch.allclose(cut["target_boxes"][ours, :3], truth.boxes[theirs, :3], atol=1e-5)
        assert torch.allclose(
            cut["target_crops"][ours, :3] / 255, truth.crops[theirs, :3], atol=0.01
        )


def test_loading_workers_give_the_same_batches(annotated, monkeypatch):
    monkeypatch.setattr("viewshift.core.training.loader.cpu_count", lambda: 3)
    lesson = ObjectLesson(build_model(ModelConfig()), TrainConfig(), annotated / "data/pairs")
    alone, shared = (
        [*islice(load_batches(lesson.batches, stream.Share(0, 4, 3), torch.device("cpu"), run), 5)]
        for run in (RunConfig(), RunConfig(workers=2))
    )
    assert all(a[name].equal(b[name]) for a, b in zip(alone, shared, strict=True) for name in a)


def test_a_query_without_depth_holds_none(pairs):
    assert not make_query(pairs, torch.device("cpu"), with_depth=False).depth.any()


def test_a_mirrored_pair_is_still_true_to_its_cameras(pairs):
    plain, flipped = (
        warp_layout(p.source_layout, p.source_depth, p.intrinsics, p.target_intrinsics, p.pose)
        for p in (pairs[0], mirrored(pairs[0]))
    )
    assert (flipped[:, ::-1] == plain).mean() > 0.98


def test_roughening_changes_labels_and_keeps_each_object_to_one_class(pairs):
    rng = np.random.default_rng(0)
    for rough in (roughened(pairs[0], rng) for _ in range(10)):
        assert (rough.source_layout != pairs[0].source_layout).any()
        for one in np.unique(rough.source_instances):
            assert len(np.unique(rough.source_layout[rough.source_instances == one])) == 1


@on_the_cpu
def test_the_same_seed_gives_the_same_weights(annotated, tmp_path):
    a, b, c = (
        run(annotated, tmp_path / name, seed=seed).read_bytes()
        for name, seed in zip("abc", (1, 1, 2), strict=True)
    )
    assert a == b != c


def test_the_best_validation_is_kept_not_the_last(annotated, tmp_path, monkeypatch):
    results = iter([0.3, 0.9, 0.5])
    monkeypatch.setattr(LayoutLesson, "validate", lambda *_: {"miou": next(results)})
    run(annotated, tmp_path, steps=6, validations=3, objects_alone=0)
    assert json.loads((tmp_path / "curves/metrics.json").read_text())["best_step"] == 4


def test_starting_from_a_checkpoint_keeps_its_weights_and_checks_its_shape(annotated, tmp_path):
    first = run(annotated, tmp_path / "a")
    weights = [
        load_model(path).state_dict()
        for path in (first, run(annotated, tmp_path / "b", start=first, steps=0))
    ]
    assert all(torch.equal(weights[0][name], weights[1][name]) for name in weights[0])
    with pytest.raises(InputError, match=r"model\.heads=4, but the params say 2"):
        run(annotated, tmp_path / "c", ModelConfig(width=16, heads=2), start=first)


def test_a_loss_that_is_not_finite_stops_training(annotated, tmp_path):
    with pytest.raises(InputError, match="not finite"):
        run(
            annotated, tmp_path, ModelConfig(name="unet", width=16), learning_rate=1e30, decay=False
        )


def test_order_net_learns_the_labels(annotated):
    lesson = OrderLesson(OrderConfig(steps=40), annotated / "data/pairs")
    trainer.Trainer(lesson, lesson.schedule).fit()
    assert lesson.validate()["accuracy"] > 0.7


def test_foreign_and_later_checkpoints_are_refused(tmp_path):
    torch.save({}, tmp_path / "pickled")
    with pytest.raises(InputError, match="not a readable safetensors"):
        load_model(tmp_path / "pickled")
    for about, cause in (
        ({"format": 2}, "format 2"),
        ({"format": 1, "model": {"name": "os:system"}}, "--model os:system"),
    ):
        save_file({}, tmp_path / "m", {"viewshift": json.dumps(about)})
        with pytest.raises(InputError, match=cause):
            load_model(tmp_path / "m")


@pytest.mark.parametrize("name", ["lifted", "paper"])
@on_the_cpu
def test_a_resumed_run_equals_an_unbroken_one(annotated, tmp_path, monkeypatch, name):
    settings = {"model": ModelConfig(name=name, width=16), "steps": 6, "validations": 3}
    settings["objects_alone"] = 0.7
    unbroken = run(annotated, tmp_path / "a", **settings, roughen=0.5)
    steps = stop_once_at(3, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        run(annotated, tmp_path / "b", **settings, roughen=0.5)
    resumed = run(annotated, tmp_path / "b", **settings, roughen=0.5)
    assert (
        steps[:5] == [0, 1, 2, 3, 3]
        and len(steps) == 7
        and resumed.read_bytes() == unbroken.read_bytes()
    )
    curves = [sorted(path.parent.rglob("*.tsv")) for path in (unbroken, resumed)]
    for ours, theirs in zip(*curves, strict=True):
        assert pd.read_csv(ours, sep="\t")[ours.stem].equals(
            pd.read_csv(theirs, sep="\t")[ours.stem]
        )
    assert curves[0]


@pytest.mark.parametrize("group", [2, 24])
def test_ranks_share_an_epoch_evenly_and_the_stream_starts_anywhere(tmp_path, monkeypatch, group):
    monkeypatch.setattr(stream, "SHUFFLE_ROWS", 10)
    for part in range(2):
        table = pa.table({"n": range(24 * part, 24 * part + 24)})
        pq.write_table(table, tmp_path / f"{part}.parquet", row_group_size=group)

    def drawn(steps, **share):
        batches = islice(stream.stream_rows(tmp_path, stream.Share(0, 4, **share)), steps)
        return [row["n"] for rows, _ in batches for row in rows]

    assert sorted(drawn(6, rank=0, ranks=2) + drawn(6, rank=1, ranks=2)) == [*range(48)]
    assert drawn(20, step=7) == drawn(27)[28:] and drawn(12) != drawn(12, step=12)


def test_spade_learns_from_the_pipelines_own_frames(annotated, tmp_path):
    shutil.copy(annotated / "params.yaml", tmp_path)
    shutil.copytree(annotated / "data", tmp_path / "data")
    write_params(
        tmp_path,
        {"spade.steps": 25, "spade.width": 4, "spade.batch": 2, "spade.learning_rate": 0.01},
    )
    run_stages(tmp_path, "frames spade")
    losses = pd.read_csv(
        tmp_path / "data/spade/curves/plots/metrics/train/pixels.tsv", sep="\t"
    ).pixels
    assert losses[-5:].mean() < 0.8 * losses[:3].mean()
    assert Spade.load(tmp_path / "data/spade/spade.safetensors").width == 4
