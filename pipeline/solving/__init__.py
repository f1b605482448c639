"""Cameras for footage that has none. Only `child.py` may load the modules that import pycolmap."""
