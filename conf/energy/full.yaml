# Every frame of the split.
sequences: null
frames: null
every: 1
