"""Fit the frozen judge that gives FID and NLL."""

from viewshift.core.io.weights import save_weights
from viewshift.model.config import JudgeConfig
from viewshift.model.evaluation.judge import train_judge
from viewshift.workspace.common import DATA, run, section


def main() -> None:
    judge = train_judge(DATA / "pairs" / "train", section("judge", JudgeConfig))
    save_weights(judge, DATA / "judge" / "judge.safetensors")


if __name__ == "__main__":
    run(main)
