"""Sequences of boxes: readers, writers, benchmarks and generated scenes."""
