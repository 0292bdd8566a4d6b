"""Inference on score arrays alone. Whatever is forbidden scores minus infinity."""
