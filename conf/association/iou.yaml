# ByteTrack's stages on plain IoU, which all predictors share. The paper takes its thresholds from
# TrackSSM (floor 0.1, gates 0.2 and 0.3, 30 frames). These are from a small grid on the `tune`
# halves of DanceTrack and SportsMOT, with Kalman filters and SpikingMOT.
defaults: [bytetrack, _self_]
low_score: 0.4
gate: 0.03
tentative_gate: 0.1
fuse_score: false
max_lost_seconds: 2.0
