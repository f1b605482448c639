from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from viewshift.core.training.trainer import Diverged, Trainer
from viewshift.model.config import BenchmarkConfig, JudgeConfig, ModelConfig, TrainConfig
from viewshift.model.evaluation.fingerprint import Fingerprint
from viewshift.model.evaluation.judge import JudgeLesson, spoil
from viewshift.model.evaluation.methods import PLAIN, Method
from viewshift.model.evaluation.metrics import Moments, frechet_distance, move_size
from viewshift.model.evaluation.ranking import check_claims
from viewshift.model.evaluation.scoring import Scoreboard
from viewshift.model.evaluation.tables import write_score_tables
from viewshift.model.training.search import choose
from viewshift.pipeline.pairs.shards import SPLITS, read_pairs
from viewshift.pipeline.scenes.fixed_pairs import write_test_set


@pytest.fixture(scope="module")
def board(annotated):
    folder, rng = annotated / "data/pairs/train", np.random.default_rng(0)
    methods = PLAIN | {
        "paper": PLAIN["depth"],
        "paper#1": PLAIN["plane"],
        "gvsnet": PLAIN["copy"],
        "wall": Method(lambda pairs: [np.ones_like(pair.target_layout) for pair in pairs]),
        "spoilt": Method(lambda pairs: [spoil(pair.target_layout, rng) for pair in pairs]),
    }
    lesson = JudgeLesson(JudgeConfig(steps=20), folder)
    Trainer(lesson, lesson.schedule).fit()
    return Scoreboard(methods, lesson.judge.cpu().eval()).run(
        pair for s in SPLITS for pair in read_pairs(folder.with_name(s))
    )


def test_more_geometry_scores_better(board):
    scores = board.summary()
    assert (
        scores["copy"]["miou"]
        < scores["plane"]["miou"]
        < scores["depth"]["miou"]
        < scores["real"]["miou"]
        == 1
    )
    assert scores["depth"]["miou_low"] < scores["depth"]["miou"] < scores["depth"]["miou_high"]
    assert scores["depth"]["miou_seen"] > scores["depth"]["miou_unseen"]
    assert scores["real"]["vsc"] < scores["copy"]["vsc"] / 4


def test_a_constant_output_is_consistent_and_worthless(board):
    wall = board.summary()["wall"]
    assert wall["vsc"] == 0 and wall["miou"] < 0.1


def test_the_judge_prefers_real_layouts(board):
    scores = board.summary()
    assert scores["real"]["nll"] + 1 < scores["real"]["nll_shuffled"]
    assert scores["depth"]["fid"] < scores["spoilt"]["fid"]


def test_a_claim_is_checked_with_a_paired_interval(board):
    (claim,) = check_claims(board)
    assert (claim["better"], claim["worse"], claim["vsc"]) == ("paper", "gvsnet", True)
    assert 0 < claim["low"] < claim["gain"] < claim["high"] and claim["verdict"] == "holds"


def test_seeds_make_one_row_with_a_mean_and_a_spread(board, tmp_path):
    scores = board.summary()
    first, second = scores["depth"]["miou"], scores["plane"]["miou"]
    assert scores["paper"]["miou"] == pytest.approx((first + second) / 2, abs=1e-3)
    assert scores["paper"]["miou_spread"] == pytest.approx((first - second) / 2**0.5, abs=1e-3)
    assert scores["depth"]["miou_spread"] is None and "paper#1" not in scores
    assert board.per_class()["depth"].mean() == pytest.approx(first, abs=1e-3)
    write_score_tables({"my_row": scores["paper"]} | scores, tmp_path / "t")
    assert pd.read_csv(tmp_path / "t.csv", index_col=0).miou["depth"] == first
    assert (
        rf"my\_row \dag{{}} & {scores['paper']['miou']:.3f} $\pm$"
        in (tmp_path / "t.tex").read_text()
    )
    assert all(str(board.fingerprint) in path.read_text() for path in tmp_path.iterdir())


def test_too_few_videos_give_no_interval_and_decide_nothing(annotated):
    methods = {"paper": PLAIN["depth"], "paper#1": PLAIN["plane"], "gvsnet": PLAIN["copy"]}
    few = Scoreboard(methods, None).run(read_pairs(annotated / "data/pairs/train"))
    row, (claim,) = few.summary()["paper"], check_claims(few)
    assert row["videos"] == 4 and row["miou_low"] is None and claim["verdict"] == "undecided"


def fingerprint(pairs):
    found = Fingerprint()
    for pair in pairs:
        found.add(pair)
    return str(found).split("-")


def test_a_fingerprint_tells_other_frames_from_other_labels_and_ignores_order(annotated):
    first, *rest = pairs = [*read_pairs(annotated / "data/pairs/test")]
    frames, content = fingerprint(pairs)
    relabelled = fingerprint([replace(first, target_layout=first.source_layout), *rest])
    assert fingerprint(pairs[::-1]) == [frames, content] and fingerprint(rest)[0] != frames
    assert relabelled[0] == frames and relabelled[1] != content


def test_version_1_of_the_test_set_is_what_was_published(tmp_path):
    """A change to the generator that moves these needs a new version, here and in the docs."""
    write_test_set(tmp_path)
    page = (Path(__file__).parents[2] / "docs/benchmark.md").read_text(encoding="utf-8")
    for reach, published in {"near": "f49cefb4-c3c71fa3", "far": "fef9a8cb-f607ce2c"}.items():
        assert (
            "-".join(fingerprint(read_pairs(tmp_path / reach))) == published and published in page
        )


def test_the_test_set_is_the_same_each_time_and_true_to_its_cameras(tmp_path):
    for name in "ab":
        write_test_set(tmp_path / name, worlds=3)
    near, far, again = ([*read_pairs(tmp_path / part)] for part in ("a/near", "a/far", "b/far"))
    assert fingerprint(far) == fingerprint(again) != fingerprint(near)
    assert np.mean([*map(move_size, far)]) > 1.5 * np.mean([*map(move_size, near)])
    warp = Scoreboard(PLAIN, None).run(iter(near)).sheets["depth"].parts["seen"]
    assert warp[0].sum() > 0.97 * warp[1].sum()


@pytest.mark.parametrize(
    ("flat_from", "doublings", "steps", "gain"),
    [(50, 3, 100, 0), (200, 3, 400, 0), (800, 1, 200, 0.1)],
)
def test_a_row_gets_the_best_rate_and_steps_until_it_is_flat(flat_from, doublings, steps, gain):
    def score_of(train):
        if train.learning_rate > 1:
            raise Diverged
        return min(train.steps, flat_from) / 1000 - train.learning_rate / 100

    rows = {"mine": {"train": {"steps": 100, "learning_rate": 1}}}
    config = BenchmarkConfig(rows=rows, doublings=doublings)
    choice = choose(config.row("mine", ModelConfig(), TrainConfig()), config, score_of)
    assert (choice.train.learning_rate, choice.train.steps) == (0.5, steps)
    assert choice.last_gain == pytest.approx(gain) and choice.tried[2] is None


def test_the_published_row_keeps_the_papers_settings():
    config = BenchmarkConfig()
    row = config.row("paper_as_published", ModelConfig(), TrainConfig())
    train = choose(row, config, lambda _: pytest.fail("it searched")).train
    assert (train.learning_rate, train.decay, train.objects_alone) == (1e-4, False, 0)
    assert not (row.model.additions or row.model.loss.layout) and row.model.loss.box == 1


def test_the_frechet_distance_of_known_gaussians():
    a, b, rows = Moments(), Moments(), np.random.default_rng(0).normal(size=(20_000, 3))
    a.add(rows)
    for part in np.split(2 * rows + [3, 0, 0], 4):
        b.add(part)
    assert frechet_distance(a, b) == pytest.approx(9 + 3, rel=0.02)
