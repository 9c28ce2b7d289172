"""Learned association: a network scores each plausible pair of a track and a detection."""
