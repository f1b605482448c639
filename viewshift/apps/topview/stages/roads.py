"""Generate front views of roads, with the true ground from above."""

from functools import partial

from viewshift.apps.topview.config import TopViewConfig
from viewshift.apps.topview.generated import ROADS_PER_FILE, write_roads
from viewshift.core.runtime.parallel import map_jobs
from viewshift.workspace.common import DATA, run, section


def main() -> None:
    config = section("topview", TopViewConfig)
    work = partial(write_roads, (DATA / "roads").absolute(), config.seed)
    list(map_jobs(work, range(config.roads // ROADS_PER_FILE), "roads"))


if __name__ == "__main__":
    run(main)
