"""Images, text, tables and weights on disk."""
