"""Three videos without cameras, solved under real DVC."""

import pandas as pd
from commands import commit_all, copy_checkout, sh
from footage import TINY_PARAMS, run_stages, tour, write_params, write_video

from viewshift.pipeline.perception.config import ENCODER_FOR_GENERATED
from viewshift.pipeline.scenes.config import ScenesConfig
from viewshift.pipeline.scenes.tours import write_stills


def test_three_plain_videos_go_all_the_way_to_the_report(tmp_path):
    work, params = copy_checkout(tmp_path / "work"), {"data.source": "../videos"}
    for seed in range(3):
        write_video(tmp_path / f"videos/{seed}.mp4", tour(seed, 7)[0], rate=3)
        write_stills(ScenesConfig(), tmp_path / "stills", seed)
    write_video(tmp_path / "videos/tripod.mp4", tour(3, 2)[0][:1] * 5, rate=3)
    for name in ("segment", "depth"):
        params |= {f"{name}.model": "fit:../stills", f"{name}.encoder": ENCODER_FOR_GENERATED}
        params[f"{name}.steps"] = 10
    write_params(work, TINY_PARAMS | params | {"evaluate.max_pairs": 4})
    commit_all(work)
    assert "solved for 21 of 26 frames" in sh(work, "dvc", "repro", "index")
    # Nothing later knows of the solver, and under DVC each stage would import torch anew.
    run_stages(
        work, "segmenter depth_net segment depth clean track pairs order judge train evaluate"
    )
    index = pd.read_parquet(work / "data/index/clips.parquet")
    assert index.solved.tolist() == [True, True, True, False]
    for split in ("train", "val", "test"):
        (clip,) = {*pd.read_parquet(work / "data/pairs" / split)["clip"]}
        assert clip != "tripod"
    assert "no cameras for 0.0 s to 1.3 s: no parallax" in (work / "reports/index.html").read_text()
