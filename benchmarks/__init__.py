"""Speed and memory, as ratios within one run. Run `make bench`; see docs/inside/performance.md."""
