import numpy as np
import pytest
from footage import save

from viewshift.core.errors import InputError
from viewshift.core.training.trainer import Trainer
from viewshift.model.config import JudgeConfig
from viewshift.model.evaluation.judge import JudgeLesson, spoil
from viewshift.model.evaluation.methods import PLAIN, Method, folder_method
from viewshift.model.evaluation.metrics import Moments, frechet_distance
from viewshift.model.evaluation.ranking import check_claims
from viewshift.model.evaluation.scoring import Scoreboard
from viewshift.pipeline.pairs.shards import read_pairs


@pytest.fixture(scope="module")
def board(annotated):
    folder, rng = annotated / "data/pairs/train", np.random.default_rng(0)
    methods = PLAIN | {
        "paper": PLAIN["depth"],
        "gvsnet": PLAIN["copy"],
        "wall": Method(lambda pairs: [np.ones_like(pair.target_layout) for pair in pairs]),
        "spoilt": Method(lambda pairs: [spoil(pair.target_layout, rng) for pair in pairs]),
    }
    lesson = JudgeLesson(JudgeConfig(steps=20), folder)
    Trainer(lesson, lesson.schedule).fit()
    return Scoreboard(methods, lesson.judge.cpu().eval()).run(read_pairs(folder))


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
    assert 0 < claim["low"] < claim["gain"] < claim["high"]


def test_the_frechet_distance_of_known_gaussians():
    a, b, rows = Moments(), Moments(), np.random.default_rng(0).normal(size=(20_000, 3))
    a.add(rows)
    for part in np.split(2 * rows + [3, 0, 0], 4):
        b.add(part)
    assert frechet_distance(a, b) == pytest.approx(9 + 3, rel=0.02)


def test_a_folder_of_predictions_must_be_complete(annotated, tmp_path):
    first, second, *_ = read_pairs(annotated / "data/pairs/test")
    save(
        tmp_path / first.clip / f"{first.source_time}_{first.target_time}.png", first.target_layout
    )
    method = folder_method(tmp_path, uses_depth=False)
    assert (method.predict([first])[0] == first.target_layout).all()
    with pytest.raises(InputError, match="is missing"):
        method.predict([second])
