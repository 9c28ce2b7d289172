# SpikeYOLO with 69 M parameters. docs/video.md says how to make its source.
defaults: [onnx, _self_]
_target_: spikingmot.detectors.yolo_onnx.spikeyolo
name: spikeyolo_69m
source: null  # your .onnx export, or a folder of <sequence>.txt detections
