"""The stages that train SPADE."""
