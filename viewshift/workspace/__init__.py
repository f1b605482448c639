"""What a running stage knows of its workspace: params, paths, the cache and earlier outputs."""
