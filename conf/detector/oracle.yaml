# The ground truth, without its identities.
_target_: spikingmot.detectors.oracle.Oracle
