"""What `import viewshift` offers."""
