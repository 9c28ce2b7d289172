_target_: spikingmot.data.sportsmot.SportsMOT
root: null  # the official download, unpacked; null fetches the boxes alone
