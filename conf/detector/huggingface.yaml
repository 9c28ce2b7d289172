# A Hugging Face detection model, by name or from a folder. It needs the dataset's images.
_target_: spikingmot.detectors.huggingface.HuggingFaceDetector
source: facebook/detr-resnet-50
classes: [person]  # names or numbers; null keeps all
min_score: 0.1
max_overlap: 0.7
