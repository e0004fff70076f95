"""The parts of `make bench`. docs/benchmarks.md gives the method."""
