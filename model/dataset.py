"""The shards for any PyTorch loop."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import pyarrow as pa
from torch.utils.data import Dataset

from viewshift.core.errors import InputError
from viewshift.core.io.bundles import shard_paths
from viewshift.model.batch import CAMERAS, VIEWS, to_tensor
from viewshift.pipeline.pairs.shards import Pair, open_shard

NAMES = ("clip", "video", "source_time", "target_time")


class PairDataset(Dataset):
    """A folder of shards, such as `data/pairs/train`, in stored order.

    Each item is a dict under the shards' column names, which `DataLoader` batches as it is.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._groups, sizes = list[tuple[Path, int, int]](), []
        for path in shard_paths(self.folder):
            footer, modified = open_shard(path).metadata, path.stat().st_mtime_ns
            self._groups += [(path, modified, group) for group in range(footer.num_row_groups)]
            sizes += [footer.row_group(group).num_rows for group in range(footer.num_row_groups)]
        self._starts = [0, *accumulate(sizes)]
        if not len(self):
            raise InputError(f"{folder} has no pairs; name one split, such as data/pairs/train")

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> dict[str, Any]:
        index = range(len(self))[index]
        group = bisect_right(self._starts, index) - 1
        (row,) = _read_group(*self._groups[group]).slice(index - self._starts[group], 1).to_pylist()
        pair = Pair.from_row(row | {"true_target_layout": None})
        tensors = {name: to_tensor(getattr(pair, name)) for name in (*VIEWS, *CAMERAS)}
        widened = {n: t if t.is_floating_point() else t.long() for n, t in tensors.items()}
        return {name: row[name] for name in NAMES} | widened


@lru_cache(maxsize=64)
def _read_group(path: Path, _modified: int, group: int) -> pa.Table:
    with open_shard(path) as shard:
        return shard.read_row_group(group, use_threads=False)
