# association=iou, with each IoU multiplied by the overlap of the two boxes' heights. With Kalman
# filters that gains 0.5 to 2.5 HOTA on the `tune` halves of DanceTrack and SportsMOT.
defaults: [iou, _self_]
weigh_height: true
