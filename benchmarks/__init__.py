"""Timings and scores beside other tools. Run a module with `python -m benchmarks.NAME`."""
