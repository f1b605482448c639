"""Devices, worker processes and progress."""
