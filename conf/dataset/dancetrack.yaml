_target_: spikingmot.data.dancetrack.DanceTrack
root: null  # the official download, unpacked; null fetches the boxes alone
