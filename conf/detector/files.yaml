_target_: spikingmot.detectors.files.DetectionFiles
source: null  # null for the dataset's usual detections, yolov10 on MOT17, or a folder
