"""Edits change the solids, so every view follows."""
