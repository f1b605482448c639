"""The same fair treatment for every benchmark row: a search for its rate, then steps until flat."""

from collections.abc import Callable
from dataclasses import dataclass, field

from viewshift.core.training.trainer import Diverged
from viewshift.model.config import BenchmarkConfig, Row, TrainConfig

FLAT = 0.01
"""A row is flat once twice the steps gain less validation mIoU than this."""


@dataclass
class Choice:
    train: TrainConfig
    last_gain: float | None = None
    tried: dict[float, float | None] = field(default_factory=dict)
    """Each learning rate's validation score; None where training diverged."""


def choose(
    row: Row, benchmark: BenchmarkConfig, score_of: Callable[[TrainConfig], float | None]
) -> Choice:
    """`score_of` trains the row, and gives its validation score if there are pairs for one."""
    if benchmark.seconds or not row.search:
        return Choice(row.train.model_copy(update={"seconds": benchmark.seconds}))
    half = row.train.model_copy(update={"steps": max(row.train.steps // 2, 1)})
    tried: dict[float, float | None] = {}
    for rate in (half.learning_rate * factor for factor in benchmark.rates):
        try:
            tried[rate] = score_of(half.model_copy(update={"learning_rate": rate}))
        except Diverged:
            tried[rate] = None
    scored = {rate: score for rate, score in tried.items() if score is not None}
    if not scored:
        return Choice(row.train, tried=tried)
    rate = max(scored, key=scored.__getitem__)
    before = scored[rate]
    for doublings in range(benchmark.doublings + 1):
        changes = {"learning_rate": rate, "steps": row.train.steps << doublings}
        train = row.train.model_copy(update=changes)
        gain = (score_of(train) or 0) - before
        if gain < FLAT:
            break
        before += gain
    return Choice(train, gain, tried)
