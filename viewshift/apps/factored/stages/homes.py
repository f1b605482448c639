"""Generate pictures of rooms with their true factored scenes."""

from functools import partial

from viewshift.apps.factored.config import FactoredConfig
from viewshift.apps.factored.generated import write_home
from viewshift.core.runtime.parallel import map_jobs
from viewshift.workspace.common import DATA, run, section


def main() -> None:
    config = section("factored", FactoredConfig)
    work = partial(write_home, (DATA / "homes").absolute(), config.seed)
    list(map_jobs(work, range(config.homes), "homes"))


if __name__ == "__main__":
    run(main)
