import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from spikingmot.errors import InputError
from spikingmot.predictors.learned import LearnedPredictor
from spikingmot.predictors.runtime import OnnxRunner


def adder(domain=""):
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", 4]) for name in "xy")
    ones = numpy_helper.from_array(np.ones(4, np.float32), "ones")
    node = helper.make_node("Add", ["x", "ones"], ["y"], domain=domain)
    graph = helper.make_graph([node], "adder", [x], [y], [ones])
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid(domain, 18)])


def test_a_network_runs_by_name_but_is_not_taken_for_a_predictor(tmp_path):
    onnx.save(adder(), tmp_path / "adder.onnx")
    runner = OnnxRunner(tmp_path / "adder.onnx")
    assert runner({"x": np.ones((1, 4), np.float32)})["y"].tolist() == [[2] * 4]
    with pytest.raises(InputError, match="not a motion network"):
        LearnedPredictor.load(tmp_path / "adder.onnx")


@pytest.mark.parametrize(
    "content", [None, b"", b"text", adder().SerializeToString()[:-30], adder("custom")]
)
def test_a_missing_damaged_or_custom_network_is_refused_quietly(content, tmp_path, capfd):
    path = tmp_path / "model.onnx"
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.SerializeToString())
    with pytest.raises(InputError, match=r"model\.onnx"):
        OnnxRunner(path)
    assert capfd.readouterr() == ("", "")


def test_weights_in_another_file_are_not_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(adder(), "a.onnx", save_as_external_data=True, location="a.bin", size_threshold=0)
    with pytest.raises(InputError, match="self-contained"):
        OnnxRunner("a.onnx")
