# No motion: a track is expected where it was last seen.
_target_: spikingmot.predictors.still.NoMotion
