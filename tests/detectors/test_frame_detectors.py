import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from PIL import Image

from spikingmot.data.folder import Folder
from spikingmot.detectors.huggingface import HuggingFaceDetector
from spikingmot.detectors.yolo_onnx import OnnxDetector, spikeyolo
from spikingmot.detectors.yolox import YoloxDetector
from spikingmot.errors import InputError

RED = np.full((100, 200, 3), (255, 0, 0), np.uint8)
# Centre, size and two class scores, in a 64 × 64 input. The frame fills its rows 16 to 48.
CANDIDATES = [
    [16, 32, 8, 16, 0.9, 0.1],
    [16.5, 32, 8, 16, 0.1, 0.8],  # the same object under another name
    [48, 24, 16, 8, 0.2, 0.6],
    [32, 40, 4, 4, 0.05, 0.0],
    *[[0, 0, 0, 0, 0.9, 0]] * 4,
]


def save_yolo(path, candidates=CANDIDATES, sides=(64, 64)):
    """A network that gives `candidates` times the brightest value of its input's first channel."""
    constants = {"candidates": np.float32(candidates).T[None], "first": np.int64(0)}
    nodes = [
        helper.make_node("Gather", ["images", "first"], ["channel"], axis=1),
        helper.make_node("ReduceMax", ["channel"], ["peak"]),
        helper.make_node("Mul", ["candidates", "peak"], ["output"]),
    ]
    graph = helper.make_graph(
        nodes,
        "yolo",
        [helper.make_tensor_value_info("images", onnx.TensorProto.FLOAT, [1, 3, *sides])],
        [helper.make_tensor_value_info("output", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(model, {"names": "{0: 'person', 1: 'car'}"})
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("sides", [(64, 64), ("height", "width")])
def test_yolo_output_is_decoded_into_the_frame(tmp_path, sides):
    boxes, scores, classes = OnnxDetector(save_yolo(tmp_path / "a.onnx", sides=sides), 64)(RED)
    assert boxes.tolist() == [[37.5, 25, 62.5, 75], [125, 12.5, 175, 37.5]]
    assert scores == pytest.approx([0.9, 0.6])
    assert classes.tolist() == [0, 1]


def test_classes_are_chosen_by_name_or_number_before_suppression(tmp_path):
    path = save_yolo(tmp_path / "a.onnx")
    for classes in (["Car"], [1], "1"):
        assert OnnxDetector(path, classes=classes)(RED).scores == pytest.approx([0.8, 0.6])
    assert OnnxDetector(path, min_score=0.95)(RED).boxes.shape == (0, 4)
    with pytest.raises(InputError, match="Did you mean 'person'"):
        OnnxDetector(path, classes=["persons"])(RED)


def test_other_onnx_files_are_explained(tmp_path):
    with pytest.raises(InputError, match=r"\(1, 300, 6\), not YOLOv8's"):
        OnnxDetector(save_yolo(tmp_path / "a.onnx", np.zeros((6, 300))))(RED)
    (tmp_path / "a.onnx").write_text("nonsense")
    with pytest.raises(InputError, match="not a readable ONNX file"):
        OnnxDetector(tmp_path / "a.onnx")(RED)


def test_missing_weights_say_what_to_supply(tmp_path):
    with pytest.raises(InputError, match=r"YOLOX checkpoint.*detector\.source"):
        YoloxDetector(None)
    with pytest.raises(InputError, match=r"no file .*absent\.onnx"):
        spikeyolo("spikeyolo_23m", tmp_path / "absent.onnx")
    with pytest.raises(InputError, match=r"spikeyolo_69m .* Supply"):
        spikeyolo("spikeyolo_69m", None)


def test_a_dataset_is_detected_once_until_something_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("SPIKINGMOT_DATA", str(tmp_path / "cache"))
    clip = tmp_path / "clips/clip"
    for folder in ("gt", "img1"):
        (clip / folder).mkdir(parents=True)
    (clip / "gt/gt.txt").write_text("1,1,5,5,9,9\n4,1,5,5,9,9\n")
    for frame in range(4):  # the last two are the validation split
        Image.fromarray(RED).save(clip / f"img1/{frame}.png")
    dataset, path = Folder(tmp_path / "clips"), save_yolo(tmp_path / "a.onnx")
    calls, propose = [], OnnxDetector.propose
    monkeypatch.setattr(OnnxDetector, "propose", lambda *args: calls.append(1) or propose(*args))

    for _ in range(2):
        (table,) = spikeyolo("spikeyolo_23m", path).detect(dataset, "val")
        assert (table.frames.tolist(), len(calls)) == ([1, 1, 2, 2], 2)
    assert len(OnnxDetector(path, classes=[0]).detect(dataset, "val")[0]) == 2
    save_yolo(path, CANDIDATES[3:] * 2)
    assert len(OnnxDetector(path).detect(dataset, "val")[0]) == 0

    (tmp_path / "found").mkdir()
    (tmp_path / "found/clip.txt").write_text("4,-1,5,5,9,9,0.5\n")
    assert spikeyolo("spikeyolo_23m", tmp_path / "found").detect(dataset, "val")[0].scores == [0.5]


def save_yolox(path, pixel_deviation):
    """A one-class YOLOX-Nano in ByteTrack's layout, sure of a one-cell box in each coarse cell."""
    import torch
    from yolox.config import YoloxNano

    config = YoloxNano()
    config.num_classes = 1
    model = config.get_model()
    stem = model.backbone.backbone.stem
    stem.conv.bn.momentum = 1.0
    stem(pixel_deviation * torch.randn(1, 3, 64, 64))
    for layers in (model.head.reg_preds, model.head.obj_preds, model.head.cls_preds):
        torch.nn.init.zeros_(layers[2].weight)
        torch.nn.init.zeros_(layers[2].bias)
    torch.nn.init.constant_(model.head.obj_preds[2].bias, np.log(4))
    torch.save({"start_epoch": 80, "model": model.state_dict(), "optimizer": {"state": {}}}, path)
    return path


@pytest.mark.parametrize(
    ("pixel_deviation", "first_pixel"),
    [(1, [0.515 / 0.229, -0.456 / 0.224, -0.406 / 0.225]), (58, [0, 0, 255])],
)
def test_yolox_gets_the_input_that_it_was_trained_on(tmp_path, pixel_deviation, first_pixel):
    detector = YoloxDetector(save_yolox(tmp_path / "a.pth.tar", pixel_deviation), size=(32, 64))
    seen = []
    detector._network.module.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs))
    boxes, scores, _ = detector(RED)
    assert seen[0][0, :, 0, 0].tolist() == pytest.approx(first_pixel, abs=1e-4)
    assert np.allclose(boxes, [[-50, -50, 50, 50], [50, -50, 150, 50]])
    assert scores == pytest.approx([0.8 * 0.5] * 2)


def test_a_checkpoint_cannot_run_code(tmp_path):
    import torch

    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    torch.save({"model": Trap()}, tmp_path / "a.pth")
    with pytest.raises(InputError, match="loaded safely"):
        YoloxDetector(tmp_path / "a.pth")(RED)
    assert not (tmp_path / "ran").exists()


def test_a_hugging_face_model_gives_boxes_in_the_frame(tmp_path):
    import torch
    from transformers import YolosConfig, YolosForObjectDetection, YolosImageProcessor

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = YolosConfig(num_hidden_layers=2, id2label={0: "cat", 1: "dog"}, **sizes)
    model = YolosForObjectDetection(config)
    heads = {
        model.bbox_predictor: torch.tensor([0.5, 0.25, 0.2, 0.1]).logit(),
        model.class_labels_classifier: torch.tensor([0.1, 0.7, 0.2]).log(),
    }
    for head, bias in heads.items():
        torch.nn.init.zeros_(head.layers[-1].weight)
        head.layers[-1].bias.data = bias
    model.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="Cannot load the detection model"):
        HuggingFaceDetector(tmp_path)(RED)
    YolosImageProcessor(size={"shortest_edge": 32, "longest_edge": 64}).save_pretrained(tmp_path)
    boxes, scores, classes = HuggingFaceDetector(tmp_path, classes=["dog"])(RED)
    np.testing.assert_allclose(boxes, [[80, 20, 120, 30]], atol=1e-3)
    assert (scores.tolist(), classes.tolist()) == ([pytest.approx(0.7)], [1])
