"""What every other part uses. It imports nothing else of ours."""
