"""Generate front views of roads, with the true ground from above."""

from functools import partial

from viewshift.apps.topview.config import TopViewConfig
from viewshift.apps.topview.generated import ROADS_PER_FILE, write_roads
from viewshift.core.runtime.parallel import map_jobs
from viewshift.workspace.common import DATA, section
from viewshift.workspace.owning import writing_into
from viewshift.workspace.running import run


def main() -> None:
    config = section("topview", TopViewConfig)
    with writing_into(DATA) as out:
        work = partial(write_roads, out / "roads", config.seed)
        list(map_jobs(work, range(config.roads // ROADS_PER_FILE), "roads"))


if __name__ == "__main__":
    run(main)
