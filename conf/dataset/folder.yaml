# Your own labelled clips, in the MOTChallenge layout.
_target_: spikingmot.data.folder.Folder
root: null  # required
val_fraction: 0.5  # the end of each clip that is scored, unless root has train/ and val/
