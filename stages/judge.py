"""Fit the frozen judge that gives FID and NLL."""

from viewshift.model.config import JudgeConfig
from viewshift.model.evaluation.judge import JudgeLesson
from viewshift.workspace.common import DATA, section
from viewshift.workspace.running import run
from viewshift.workspace.training import train_helper


def main() -> None:
    lesson = JudgeLesson(section("judge", JudgeConfig), DATA / "pairs" / "train")
    train_helper("judge", lesson, lesson.schedule)


if __name__ == "__main__":
    run(main)
