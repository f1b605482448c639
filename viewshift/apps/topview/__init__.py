"""The scene from above."""
