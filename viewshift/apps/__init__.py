"""The applications, each with its data, model, stages and page."""
