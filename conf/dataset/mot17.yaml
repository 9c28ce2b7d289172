_target_: spikingmot.data.mot17.MOT17
root: null  # the official download, unpacked; null fetches the boxes alone
