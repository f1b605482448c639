"""The one trainer, for every network."""
