# Any ONNX file with YOLOv8's output. It needs the dataset's images.
_target_: spikingmot.detectors.yolo_onnx.OnnxDetector
source: null  # the .onnx file
classes: [0]  # people, in COCO; null keeps all
min_score: 0.1
max_overlap: 0.7
size: 640  # where the file leaves it open
