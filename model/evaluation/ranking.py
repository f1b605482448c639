"""Where the ranking in the paper's Tables 1 and 2 holds, and where it does not."""

from itertools import pairwise
from typing import Any

import numpy as np

from viewshift.model.evaluation.scoring import Scoreboard

TABLE_1 = ("paper", "gvsnet", "layoutgan_olc", "layoutgan", "unet")
TABLE_2 = (
    "paper_no_camera",
    "paper_no_context",
    "paper_no_order",
    "paper_no_refinement",
    "paper_no_adversary",
)
CLAIMS = (*pairwise(TABLE_1), *(("paper_faithful", ablation) for ablation in TABLE_2))
"""(better, worse), by the paper. It finds the same on NLL, FID and VSC."""


def check_claims(board: Scoreboard) -> list[dict[str, Any]]:
    """Each claim on the paper's own measures, and the mIoU gain with a paired 95% interval."""
    summary, results = board.summary(), []
    # A row with one seed is taken to vary as much as the rows with several do.
    spreads = [row["miou_spread"] for row in summary.values() if row["miou_spread"] is not None]
    usual = float(np.sqrt(np.mean(np.square(spreads)))) if spreads else None
    for better, worse in CLAIMS:
        if better not in summary or worse not in summary:
            continue
        ours, theirs = summary[better], summary[worse]
        holds = {
            m: None if None in (ours[m], theirs[m]) else ours[m] < theirs[m]
            for m in ("nll", "fid", "vsc")
        }
        low, high = _interval(board, better, worse, usual)
        gain = {"gain": round(ours["miou"] - theirs["miou"], 4), "low": low, "high": high}
        decided = usual is not None and low is not None and high is not None and low * high > 0
        verdict = ("holds" if gain["gain"] > 0 else "reversed") if decided else "undecided"
        results.append({"better": better, "worse": worse, "verdict": verdict} | gain | holds)
    return results


def _interval(
    board: Scoreboard, better: str, worse: str, spread: float | None
) -> list[float] | list[None]:
    """Over resampled videos, the same for both rows, and over the seeds where that is known."""
    ours, theirs = board.resampled_miou(better), board.resampled_miou(worse)
    if ours is None or theirs is None:
        return [None, None]
    error = (spread or 0) * np.sqrt(sum(1 / len(board.seeds[row]) for row in (better, worse)))
    gains = ours - theirs + np.random.default_rng(0).normal(0, error, len(ours))
    return np.nanpercentile(gains, [2.5, 97.5]).round(4).tolist()
