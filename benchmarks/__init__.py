"""Benchmarks of bellmix against its peers. Run them with `python -m pytest benchmarks`."""
