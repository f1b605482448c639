"""Whether a scene is sound, judged by its geometry and not by what it says of itself."""

import numpy as np
import shapely

import viewshift
from viewshift.core.geometry import pinhole
from viewshift.core.labels.vocabulary import IDS
from viewshift.scene.lifting.supports import gap_between
from viewshift.scene.record import SceneObject

TOUCHING = 0.05
"""In metres; or, far away, this share of a tenth of the distance."""
TURN = np.array([viewshift.move(yaw=30 * step, pitch=-15) for step in range(12)])
BEHIND = slice(4, 9)


def is_supported(scene: viewshift.Scene, one: SceneObject) -> bool:
    corners, slack = one.corners(), TOUCHING * max(np.linalg.norm(one.centre) / 10, 1)
    if one.support == "floor":
        return bool(corners[:, 2].min() < slack)
    if one.support == "object":
        return any(o.id == one.carrier and gap_between(one, o) < slack for o in scene.objects)
    if scene.ceiling is None:
        return False
    if one.support == "ceiling":
        return bool(corners[:, 2].max() > scene.ceiling - slack)
    return bool(one.footprint().distance(shapely.LinearRing(scene.outline)) < slack)


def floor_unevenness(views: viewshift.Views) -> float:
    """The RMS distance of all floor points from one plane, in median depths."""
    points = np.concatenate(
        [
            pinhole.transform(
                pinhole.unproject(view.depth, views.intrinsics)[view.layout == IDS["floor"]],
                pinhole.invert(view.pose),
            )
            for view in views
        ]
    )
    return float(np.sqrt(max(np.linalg.eigvalsh(np.cov(points.T))[0], 0)))


def furnished_share(views: viewshift.Views) -> float:
    shell = [IDS[name] for name in ("wall", "floor", "ceiling")]
    return 1 - float(np.isin(views.layouts[BEHIND], shell).mean())
