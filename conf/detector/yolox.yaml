# YOLOX, from Megvii's checkpoints or the benchmarks' own. It needs the dataset's images.
_target_: spikingmot.detectors.yolox.YoloxDetector
source: null  # a .pth or .pth.tar file
classes: [0]  # people, in COCO and in the benchmarks' checkpoints; null keeps all
min_score: 0.1
max_overlap: 0.7
size: null  # [height, width]; null suits the checkpoint
legacy: null  # ByteTrack's input normalisation; null tells it from the checkpoint
