"""One loaded version of one model, checked before it takes a request."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ntp_tf.errors import SetupError
from ntp_tf.inference.local import LocalModel
from ntp_tf.inference.models import WARM_UP
from ntp_tf.inference.protocol import DEFAULT_SIGNATURE, Code, RequestError
from ntp_tf.inference.runtime import tf
from ntp_tf.inference.tensors import Array, read_proto, row_count

# isort: split
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow_serving.apis.get_model_metadata_pb2 import SignatureDefMap
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog


class Servable:
    def __init__(self, name: str, version: int, path: Path, threads: int) -> None:
        """Load the model and replay its warm-up requests. Raises if anything is wrong with it."""
        self.name, self.version = name, version
        self._model = LocalModel(path, threads)
        if self._model.info.task != name:
            raise SetupError(f"it was trained for {self._model.info.task}")
        graph = SavedModel.FromString((path / "saved_model.pb").read_bytes()).meta_graphs[0]
        self.signatures = SignatureDefMap(signature_def=dict(graph.signature_def))
        self.last_used = time.monotonic()
        if (path / WARM_UP).exists():
            for record in tf.data.TFRecordDataset(str(path / WARM_UP)).as_numpy_iterator():
                self._warm_up(PredictionLog.FromString(record).predict_log.request)

    def input_types(self, signature: str) -> dict[str, np.dtype[Any]]:
        known = [name for name in self.signatures.signature_def if not name.startswith("__")]
        if (signature := signature or DEFAULT_SIGNATURE) not in known:
            message = f"no signature {signature!r}; there are {', '.join(sorted(known))}"
            raise RequestError(Code.INVALID_ARGUMENT, message)
        inputs = self.signatures.signature_def[signature].inputs
        return {name: np.dtype(tf.as_dtype(t.dtype).as_numpy_dtype) for name, t in inputs.items()}

    def predict(self, signature: str, inputs: Mapping[str, Array]) -> dict[str, Array]:
        """Raises ValueError if the inputs do not fit."""
        wanted = self.input_types(signature)
        if wanted != {name: array.dtype for name, array in inputs.items()}:
            listed = (f"{name} ({tf.as_dtype(wanted[name]).name})" for name in sorted(wanted))
            raise ValueError(f"the inputs must be {', '.join(listed)}")
        row_count(inputs)
        declared = self.signatures.signature_def[signature or DEFAULT_SIGNATURE].inputs
        for name, array in inputs.items():
            shape = tf.TensorShape(declared[name].tensor_shape)
            if not shape.is_compatible_with(array.shape):
                raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
        try:
            return self._model.predict(signature or DEFAULT_SIGNATURE, inputs)
        except tf.errors.OpError as error:
            bad_input = isinstance(error, tf.errors.InvalidArgumentError)
            code = Code.INVALID_ARGUMENT if bad_input else Code.INTERNAL
            raise RequestError(code, " ".join(error.message.split())[-500:]) from None

    def _warm_up(self, request: Any) -> None:
        inputs = {name: read_proto(tensor) for name, tensor in request.inputs.items()}
        for name, output in self.predict(request.model_spec.signature_name, inputs).items():
            if output.dtype.kind == "f" and not np.isfinite(output).all():
                raise SetupError(f"its output {name} is not finite")
