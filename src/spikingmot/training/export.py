"""Write a torch network as one ONNX file that accepts any number of rows."""

import copy
import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from spikingmot.data.atomic import atomic_path
from spikingmot.predictors.network import MotionNetwork
from spikingmot.predictors.torch_runtime import NamedOutputs


def export(
    network: nn.Module, example: Mapping[str, Tensor], outputs: Sequence[str], path: str | Path
) -> None:
    """Export `network(**example)`, naming its results `outputs`.

    The first axis of every input may vary. Give each at least two rows in `example`, since torch
    takes a size of 0 or 1 to be fixed.
    """
    wrapped = NamedOutputs(copy.deepcopy(network), outputs).cpu().eval()
    with _quiet(), torch.no_grad():
        program = torch.onnx.export(
            wrapped,
            kwargs={"inputs": {name: tensor.cpu() for name, tensor in example.items()}},
            input_names=list(example),
            output_names=list(outputs),
            dynamic_shapes={"inputs": {name: {0: torch.export.Dim.DYNAMIC} for name in example}},
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter notes stack traces, with this machine's paths, on every part of the graph.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
    with atomic_path(Path(path)) as temporary:
        onnx.save(model, temporary, format="protobuf")


def export_motion(network: MotionNetwork, path: str | Path) -> None:
    """Write the file that `LearnedPredictor.load` reads."""
    example = {name: torch.zeros(3, *shape) for name, shape in network.row_shapes.items()}
    export(network, example, network.outputs, path)


@contextmanager
def _quiet() -> Iterator[None]:
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)
