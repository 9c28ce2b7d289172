# Counting is slow, so it sees a fixed subset.
sequences: null  # at most this many, evenly spaced; null for all
frames: 120  # tracked from the start of each
every: 15  # of those, each 15th is counted
