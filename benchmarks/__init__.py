"""Speed, measured as ratios against peers in the same run. See docs/performance.md."""
