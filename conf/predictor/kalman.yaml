# The Kalman filter of ByteTrack and DeepSORT. The three factors multiply its published noise.
_target_: spikingmot.predictors.kalman.KalmanPredictor
form: xyah
position_noise: 1.0
velocity_noise: 1.0
measurement_noise: 1.0
replay_gaps: false
