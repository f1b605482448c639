"""Cameras, the rasteriser and the depth warp."""
