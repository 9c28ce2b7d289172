"""Run an exported network on NumPy arrays, without torch."""

import os
from pathlib import Path
from typing import Any, Protocol

import onnxruntime
from numpy.typing import NDArray

from spikingmot.errors import InputError

Arrays = dict[str, NDArray[Any]]


class Runner(Protocol):
    """A network as a function from named arrays to named arrays. Real values are float32."""

    def __call__(self, inputs: Arrays, /) -> Arrays: ...


class OnnxRunner:
    """Runs one ONNX file on one thread. A pickle holds the network itself, not its path."""

    def __init__(self, path: str | Path) -> None:
        try:
            self.__setstate__(Path(path).read_bytes())
        except Exception as error:  # onnxruntime's errors share no narrower base class
            raise InputError(
                f"{path} is not a readable, self-contained ONNX network. Export or copy it again. "
                f"({str(error).strip()})"
            ) from error

    def __call__(self, inputs: Arrays, /) -> Arrays:
        return dict(zip(self.outputs, self._session.run(self.outputs, inputs), strict=True))

    def __getstate__(self) -> bytes:
        return self._model

    def __setstate__(self, model: bytes) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep one plan for each number of rows
        options.log_severity_level = 4  # failures arrive as exceptions
        # No file lies under the null device, so a network that names other files fails to load.
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", os.devnull
        )
        self._model = model
        self._session = onnxruntime.InferenceSession(
            model, options, providers=["CPUExecutionProvider"], enable_fallback=False
        )
        self.row_shapes = {i.name: tuple(i.shape[1:]) for i in self._session.get_inputs()}
        self.outputs = [output.name for output in self._session.get_outputs()]
