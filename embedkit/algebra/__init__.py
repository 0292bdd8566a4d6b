"""Threaded float32 linear algebra that knows nothing of words."""
