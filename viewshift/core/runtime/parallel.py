"""Run independent jobs in local processes or on a Dask cluster. Jobs know nothing of which."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed

from viewshift.core.errors import InputError
from viewshift.core.runtime.config import RunConfig
from viewshift.core.runtime.progress import progress

Job = TypeVar("Job")
Result = TypeVar("Result")

# A worker takes a second or two to start.
MIN_JOBS_PER_WORKER = 8
JOBS_IN_FLIGHT, CONNECT_SECONDS = 2000, 20


def map_jobs(
    work: Callable[[Job], Result], jobs: Sequence[Job], what: str, run: RunConfig | None = None
) -> Iterator[Result]:
    """Results in the order of `jobs`."""
    if not jobs:
        return
    run = run or RunConfig()
    if run.cluster:
        yield from progress(_on_cluster(work, jobs, run.cluster), what, len(jobs))
        return
    workers = run.workers or max(min(cpu_count(), len(jobs) // MIN_JOBS_PER_WORKER), 1)
    pool = Parallel(min(workers, len(jobs)), return_as="generator", max_nbytes=None)
    try:
        yield from progress(pool(delayed(work)(job) for job in jobs), what, len(jobs))
    except BrokenExecutor as error:
        raise InputError(
            f"a worker of {what} was killed. Run again to go on; if memory ran out, "
            "lower run.workers"
        ) from error


def _on_cluster(work: Callable[[Job], Result], jobs: Sequence[Job], name: str) -> Iterator[Result]:
    """The scheduler gives a dead worker's jobs to the others."""
    if find_spec("distributed") is None:
        raise InputError("run.cluster needs its extra: install viewshift again with [cluster]")
    from distributed import Client, KilledWorker

    if name.endswith(".json") and not Path(name).is_file():
        raise InputError(f"run.cluster: there is no scheduler file {name}")
    where: dict[str, Any] = {"scheduler_file" if name.endswith(".json") else "address": name}
    try:
        client = Client(**where, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"run.cluster: no Dask scheduler answers at {name}") from error
    with client:
        submitted = (client.submit(work, job, pure=False) for job in jobs)
        waiting = deque(islice(submitted, JOBS_IN_FLIGHT))
        while waiting:
            try:
                yield waiting.popleft().result()
            except KilledWorker as error:
                raise InputError(
                    "one job killed every worker that took it; give the workers more memory"
                ) from error
            waiting.extend(islice(submitted, 1))
