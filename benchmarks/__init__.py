"""Benchmarks that report speed as ratios to other tools measured in the same run. See docs/performance.md."""
