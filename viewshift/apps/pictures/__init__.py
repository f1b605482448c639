"""Pictures from layouts."""
