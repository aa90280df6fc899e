"""What a capable user would write instead of heliocast, for the benchmarks to run beside it."""
