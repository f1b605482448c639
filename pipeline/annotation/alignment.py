"""Relative disparity d to depth in the cameras' unit: find a and b in 1/z = a d + b, per frame."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewshift.core.geometry.pinhole import (
    in_frame,
    reproject,
    sample_nearest,
)
from viewshift.core.io.images import stretch_nearest
from viewshift.pipeline.annotation.matching import MIN_MATCHES, Parallax
from viewshift.pipeline.annotation.parallax import (
    gather_parallax,
    typical_inverse_depth,
)
from viewshift.pipeline.annotation.tables import DepthView
from viewshift.pipeline.sources.clip import Camera, camera_centres

NETWORK_NOISE = 0.08
FARTHEST = 30.0
"""In median depths; the sky's disparity may fall below zero."""
METRIC_TOLERANCE = 0.1


def fit_scale_and_shift(
    disparity: np.ndarray, inverse_depth: np.ndarray, noise: np.ndarray
) -> tuple[float, float]:
    """Robust, by reweighting. `noise` is each inverse depth's standard deviation."""
    variance = noise**2
    weights = 1 / variance
    weights = weights * (np.abs(inverse_depth) <= 5 * np.median(np.abs(inverse_depth)))
    terms = np.array(
        [disparity**0, disparity, disparity**2, inverse_depth, disparity * inverse_depth]
    )
    for _ in range(10):
        total, *sums = (terms @ weights).tolist()
        d, dd, z, dz = (one / max(total, 1e-300) for one in sums)
        a = (dz - d * z) / (dd - d * d) if dd - d * d > 1e-12 else 0.0
        b = z - a * d
        weights = 1 / (variance + (a * disparity + b - inverse_depth) ** 2)
    return float(a), float(b)


def align_clip(
    cameras: Sequence[Camera], greys: Sequence[np.ndarray], disparities: Sequence[np.ndarray]
) -> list[DepthView]:
    disparities = [standardised(disparity) for disparity in disparities]
    cameras, evidence = gather_parallax(cameras, greys)
    views = [
        _from_parallax(camera, disparity, parallax)
        for camera, disparity, parallax in zip(cameras, disparities, evidence, strict=True)
    ]
    if not any(view.usable for view in views):
        return _without_parallax(views, evidence)
    # Frames that only turn take their depth from a neighbour, forwards and then backwards.
    count = len(views)
    steps = [(i, i - 1) for i in range(1, count)] + [(i - 1, i) for i in range(count - 1, 0, -1)]
    for index, neighbour in steps:
        if views[neighbour].usable and not views[index].usable:
            views[index] = _carried(views[index], disparities[index], views[neighbour])
    return views


def scale_given_depth(
    cameras: Sequence[Camera],
    greys: Sequence[np.ndarray],
    metres: Sequence[np.ndarray],
    solved: bool = False,
) -> list[DepthView]:
    """Measured depth needs one scale: cameras are often not in metres, and `solved` ones never."""
    (cameras, evidence), ratios = gather_parallax(cameras, greys), []
    for depth, parallax in zip(metres, evidence, strict=True):
        products = sample_nearest(depth, parallax.uv) * parallax.inverse_depth
        telling = (products > 0) & (parallax.inverse_depth > 2 * parallax.noise)
        ratios += [np.median(products[telling])] if telling.sum() >= MIN_MATCHES else []
    scale = 1 / float(np.median(ratios)) if ratios else 1.0
    scale = 1.0 if abs(np.log(scale)) < METRIC_TOLERANCE and not solved else scale
    views = [measured_view(*frame, scale) for frame in zip(cameras, metres, strict=True)]
    return [replace(view, status="failed") for view in views] if solved and not ratios else views


def measured_view(camera: Camera, metres: np.ndarray, units_per_metre: float = 1.0) -> DepthView:
    if not metres.any():
        return DepthView(camera, metres, units_per_metre, "failed")
    median = float(np.median(metres[metres > 0]))
    return DepthView(camera, metres / median, median * units_per_metre, "given")


def _median(values: np.ndarray) -> float:
    # With vector instructions a sort is several times as fast as numpy's median.
    return float(np.sort(values.astype(np.float32), axis=None)[values.size // 2])


def standardised(disparity: np.ndarray) -> np.ndarray:
    median = _median(disparity)
    centred = disparity.astype(np.float32) - np.float32(median)
    # A spread this small beside the values themselves is rounding, not shape.
    return centred / max(float(np.abs(centred).mean()), 1e-3 * abs(median), 1e-12)


def _view(camera: Camera, inverse_depth: np.ndarray, status: str) -> DepthView:
    median = _median(inverse_depth)
    depth = median / np.maximum(inverse_depth, median / FARTHEST)
    return DepthView(camera, depth.astype(np.float32), 1 / median, status)


def unaligned_view(camera: Camera, disparity: np.ndarray) -> DepthView:
    """A room's usual spread of depths, with no known unit."""
    return _view(camera, 1 + 0.25 * standardised(disparity), "failed")


def _from_parallax(camera: Camera, disparity: np.ndarray, parallax: Parallax) -> DepthView:
    typical = typical_inverse_depth(parallax)
    if typical is None:
        return unaligned_view(camera, disparity)
    noise = np.hypot(parallax.noise, NETWORK_NOISE * typical)
    a, b = fit_scale_and_shift(
        sample_nearest(disparity, parallax.uv), parallax.inverse_depth, noise
    )
    return (
        _view(camera, a * disparity + b, "aligned")
        if a > 0 and b > 0
        else unaligned_view(camera, disparity)
    )


def _carried(view: DepthView, disparity: np.ndarray, neighbour: DepthView) -> DepthView:
    lenses = (neighbour.camera.intrinsics, view.camera.intrinsics)
    uvz = reproject(neighbour.depth, *lenses, neighbour.pose_to(view))[::2, ::2]
    uvz = uvz[in_frame(uvz)]
    if len(uvz) < MIN_MATCHES:
        return view
    inverse_depth = 1 / (uvz[:, 2] * neighbour.unit)
    noise = np.full(len(uvz), NETWORK_NOISE * np.median(inverse_depth))
    a, b = fit_scale_and_shift(sample_nearest(disparity, uvz), inverse_depth, noise)
    return _view(view.camera, a * disparity + b, "carried") if a > 0 and b > 0 else view


def _without_parallax(views: list[DepthView], evidence: list[Parallax]) -> list[DepthView]:
    """A clip whose matches all fit a pure turn needs no depth: its scene counts as far away."""
    extent = float(np.ptp(camera_centres([view.camera for view in views]), axis=0).max())
    matched = [parallax for parallax in evidence if len(parallax.uv) >= MIN_MATCHES]
    turning = len(matched) > len(views) / 2 and not any(map(typical_inverse_depth, matched))
    if extent < 1e-6 or turning:
        return [replace(view, unit=max(1000 * extent, 1), status="still") for view in views]
    return views


def depth_like(disparity: np.ndarray, rough_depth: np.ndarray) -> np.ndarray:
    """With no second frame: the scale and shift that bring a disparity nearest a rough depth."""
    disparity, wanted = standardised(disparity), 1 / stretch_nearest(rough_depth, *disparity.shape)
    a, b = fit_scale_and_shift(disparity.ravel(), wanted.ravel(), np.full(wanted.size, 0.3))
    return 1 / np.maximum(a * disparity + b, b / FARTHEST) if a > 0 and b > 0 else 1 / wanted
