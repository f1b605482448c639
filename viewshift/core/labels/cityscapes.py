"""Cityscapes' label ids and train ids as ADE20K classes."""

import numpy as np

from viewshift.core.labels.tables import read_table
from viewshift.core.labels.vocabulary import IDS

_ROWS = read_table("cityscapes")
ADE_IDS = {int(row["id"]): IDS[row["class"]] for row in _ROWS}
ADE_IDS_BY_TRAIN_ID = {int(row["train_id"]): IDS[row["class"]] for row in _ROWS if row["train_id"]}


def to_ade(ids: np.ndarray) -> np.ndarray:
    return np.array([*ADE_IDS.values()], np.uint8)[ids]
