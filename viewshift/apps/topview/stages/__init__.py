"""The stages that train and score the top view."""
