"""Pretrain OrderNet."""

from viewshift.model.config import OrderConfig
from viewshift.model.training.order import OrderLesson
from viewshift.workspace.common import DATA, section
from viewshift.workspace.running import run
from viewshift.workspace.training import train_helper


def main() -> None:
    lesson = OrderLesson(section("order", OrderConfig), DATA / "pairs")
    train_helper("order", lesson, lesson.schedule)


if __name__ == "__main__":
    run(main)
