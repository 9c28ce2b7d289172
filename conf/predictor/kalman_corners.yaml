# The Kalman filter on corners that roboflow's trackers gives SORT and ByteTrack.
defaults: [kalman, _self_]
form: xyxy
