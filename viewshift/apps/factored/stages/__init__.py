"""The stages that train and score Factored3D."""
