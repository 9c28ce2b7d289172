"""Frames or files in, scored boxes out."""
