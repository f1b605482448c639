"""Generate pictures of rooms with their true factored scenes."""

from functools import partial

from viewshift.apps.factored.config import FactoredConfig
from viewshift.apps.factored.generated import write_home
from viewshift.core.runtime.parallel import map_jobs
from viewshift.workspace.common import DATA, section
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run


def main() -> None:
    config = section("factored", FactoredConfig)
    with writing_into(DATA) as out:
        work = partial(write_home, out / "homes", config.seed)
        list(map_jobs(work, range(config.homes), "homes"))


if __name__ == "__main__":
    run(main)
