"""Object-detection models of Hugging Face's `transformers`."""

from functools import cached_property
from pathlib import Path
from typing import Any

from spikingmot.data.frames import Pixels
from spikingmot.detectors.frames import Found, FrameDetector
from spikingmot.errors import InputError
from spikingmot.extras import video_extra

DEFAULT_MODEL = "facebook/detr-resnet-50"


class HuggingFaceDetector(FrameDetector):
    """`source` is a model's name on the hub, or a folder. Its weights must be safetensors."""

    def __init__(self, source: str | Path = DEFAULT_MODEL, **options: Any) -> None:
        super().__init__(Path(source).expanduser().as_posix(), **options)

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        with video_extra():
            import timm  # noqa: F401  DETR's backbone
            import torch
            import transformers
        # Its report on loading is left out; the part that matters is checked below.
        transformers.logging.set_verbosity_error()
        try:
            model, report = transformers.AutoModelForObjectDetection.from_pretrained(
                self.source, use_safetensors=True, trust_remote_code=False, output_loading_info=True
            )
            processor = transformers.AutoImageProcessor.from_pretrained(
                self.source, trust_remote_code=False
            )
        except Exception as error:  # the hub, safetensors and transformers share no base class
            raise InputError(
                f"Cannot load the detection model {self.source!r}. Check its name and the "
                f"connection, or give a folder that holds it. ({str(error).splitlines()[0]})"
            ) from error
        if missing := sorted(report["missing_keys"]):
            raise InputError(f"{self.source} is not a whole detector: it lacks {missing[0]}.")
        return processor, model.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    @property
    def names(self) -> list[str]:
        labels = self._parts[1].config.id2label
        return [labels.get(number, str(number)) for number in range(max(labels) + 1)]

    def propose(self, image: Pixels) -> Found:
        import torch

        processor, model = self._parts
        inputs = processor(images=image.copy(), return_tensors="pt").to(model.device, model.dtype)
        with torch.inference_mode():
            (found,) = processor.post_process_object_detection(
                model(**inputs), threshold=0.0, target_sizes=[image.shape[:2]]
            )
        boxes, scores = (found[key].float().cpu().numpy() for key in ("boxes", "scores"))
        return Found(boxes, scores, found["labels"].cpu().numpy())
