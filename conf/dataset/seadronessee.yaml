_target_: spikingmot.data.seadronessee.SeaDronesSee
root: null  # required: the folder that holds annotations/ and detections/
