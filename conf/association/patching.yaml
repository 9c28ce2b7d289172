# MambaTrack's tracklet patching: active tracks first, then lost ones at their predicted boxes.
_target_: spikingmot.tracking.classical.patching
low_score: 0.2
gate: 0.3
lost_gate: 0.1
birth_score: 0.6
confirm_hits: 2
max_lost_seconds: 1.0
