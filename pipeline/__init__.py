"""Footage to shards: scenes, sources, perception, annotation and pairs."""
