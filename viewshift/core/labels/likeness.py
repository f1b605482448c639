"""How much a layout looks like a scene: common classes, of one setting, at their usual heights.

In habits.csv, `images` and `pixel_share` are ADE20K's own figures for its training set.
`setting` and `level` are model-written.
"""

import numpy as np

from viewshift.core.labels.kinds import is_outdoors
from viewshift.core.labels.tables import read_table
from viewshift.core.labels.vocabulary import CLASS_COUNT, IDS, UNKNOWN

TRAINING_IMAGES = 20_210
CHANCE = 0.03
"""That a class which was picked blindly is in a picture."""
FULL_VOICE = 0.005
"""The share of the picture from which a class counts in full. Specks are often mistakes."""
UNKNOWN_ODDS = 1.0
"""Real maps have unknown parts, so a reading gains less by naming everything."""
_INDOORS_OUTDOORS = {
    "indoors": (1.7, 0.04),
    "mostly indoors": (1.5, 0.3),
    "either": (1, 1),
    "outdoors": (0.06, 2.3),
}
# The mean and spread of a class's middle row, from 0 (top) to 1, and how often it is elsewhere.
_LEVELS = {
    "top": (0.12, 0.16, 0.02),
    "upper": (0.34, 0.19, 0.04),
    "mostly upper": (0.38, 0.2, 0.15),
    "any": (0.55, 0.25, 0.3),
    "low": (0.7, 0.17, 0.1),
    "bottom": (0.85, 0.15, 0.03),
}
# A close-up shows part of a view's height: its top and bottom, and the log odds of such a framing.
_TOP, _BOTTOM, _FRAMING_ODDS = np.array([(0, 1, 0), (0.55, 1, -2), (0, 0.5, -2)]).T[..., None]
_ROWS = read_table("habits")
_CLASSES = [IDS[row["class"]] for row in _ROWS]
_FREQUENCY = np.array([int(row["images"]) / TRAINING_IMAGES for row in _ROWS])
_USUAL_AREA = np.array([float(row["pixel_share"]) for row in _ROWS]) / _FREQUENCY
_BY_SETTING = np.array([_INDOORS_OUTDOORS[row["setting"]] for row in _ROWS]).T * _FREQUENCY
_MIDDLE, _SPREAD, _ELSEWHERE = np.array([_LEVELS[row["level"]] for row in _ROWS]).T


def scene_likeness(layout: np.ndarray) -> float:
    """Log odds against classes picked blindly. Rooms and streets score about 10 to 30."""
    rows = np.repeat((np.arange(len(layout)) + 0.5) / len(layout), layout.shape[1])
    pixels = np.bincount(layout.ravel(), minlength=CLASS_COUNT)[_CLASSES]
    middle = np.bincount(layout.ravel(), rows, CLASS_COUNT)[_CLASSES] / np.maximum(pixels, 1)
    area = pixels / layout.size
    middle = _TOP + (_BOTTOM - _TOP) * middle
    usual = np.exp(-0.5 * ((middle - _MIDDLE) / _SPREAD) ** 2) / (_SPREAD * np.sqrt(2 * np.pi))
    placed = np.log((1 - _ELSEWHERE) * usual + _ELSEWHERE)
    # Bounded, since a close-up makes anything large.
    too_large = np.log(np.maximum(area / (3 * _USUAL_AREA), 1)).clip(max=2)
    voice = np.sqrt(np.minimum(area / FULL_VOICE, 1))
    by_setting = np.log(_BY_SETTING / CHANCE) @ voice
    by_framing = placed @ voice + _FRAMING_ODDS[:, 0]
    unknown = UNKNOWN_ODDS * (layout == UNKNOWN).any()
    return float(by_setting.max() + by_framing.max() - too_large @ voice + unknown)


def class_odds(layout: np.ndarray) -> np.ndarray:
    """The log of how often each class is found in this layout's setting; 0 for unknown."""
    odds = np.zeros(CLASS_COUNT)
    odds[_CLASSES] = np.log(_BY_SETTING[int(is_outdoors(layout))])
    return odds
