"""Build the benchmark's fixed test set."""

from viewshift.pipeline.scenes.fixed_pairs import write_test_set
from viewshift.workspace.common import DATA
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run


def main() -> None:
    with writing_into(DATA) as out:
        write_test_set(out / "test_set")


if __name__ == "__main__":
    run(main)
