"""Load SavedModels as TF Serving does, run what it would run, and print what was seen as JSON.

It needs TensorFlow, tensorflow-text and tensorflow-serving-api, of any release. Standard input is
{version folder: [[signature, inputs], ...]}: requests to batch together with the warm-up ones.
"""

import json
import sys

import numpy as np
import tensorflow as tf
import tensorflow_text  # noqa: F401
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

WARM_UP = "assets.extra/tf_serving_warmup_requests"


def pad(array, shape):
    """As `pad_variable_length_inputs` does: with the first element, not with zeros."""
    padded = np.full([len(array), *shape[1:]], array.flat[0], array.dtype)
    padded[tuple(map(slice, array.shape))] = array
    return padded


def merged(requests):
    shapes = {name: np.max([r[name].shape for r in requests], axis=0) for name in requests[0]}
    return {name: np.concatenate([pad(r[name], s) for r in requests]) for name, s in shapes.items()}


def same(alone, batched):
    part = batched[tuple(map(slice, alone.shape))]
    close = (
        np.allclose(alone, part, rtol=0, atol=1e-5) if alone.dtype.kind == "f" else alone == part
    )
    return bool(np.all(close))


def examine(model, extra_requests):
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        graph = tf.compat.v1.saved_model.loader.load(session, ["serve"], model)

        def run(name, inputs):
            signature = graph.signature_def[name]
            feed = {signature.inputs[key].name: value for key, value in inputs.items()}
            return session.run({key: info.name for key, info in signature.outputs.items()}, feed)

        def batches(name, requests):
            together, start = run(name, merged(requests)), 0
            for request in requests:
                for key, alone in run(name, request).items():
                    if not same(alone, together[key][start:]):
                        return False
                start += len(alone)
            return all(len(output) == start for output in together.values())

        requests = {}
        for record in tf.compat.v1.io.tf_record_iterator(f"{model}/{WARM_UP}"):
            request = PredictionLog.FromString(record).predict_log.request
            inputs = {key: tf.make_ndarray(tensor) for key, tensor in request.inputs.items()}
            last_row = {key: array[-1:] for key, array in inputs.items()}
            requests.setdefault(request.model_spec.signature_name, []).extend([inputs, last_row])
        warmed = sorted(requests)
        for name, inputs in extra_requests:
            types = {k: tf.as_dtype(t.dtype) for k, t in graph.signature_def[name].inputs.items()}
            arrays = {k: np.array(v, types[k].as_numpy_dtype) for k, v in inputs.items()}
            requests.setdefault(name, []).append(arrays)
        functions = graph.graph_def.library.function
        nodes = [*graph.graph_def.node, *(node for f in functions for node in f.node_def)]
        ops = {}
        for node in nodes:
            ops.setdefault(node.op, set()).update(a for a in node.attr if not a.startswith("_"))
        compiled = (each.attr.get("_XlaMustCompile") for each in (*nodes, *functions))
        return {
            "signatures": {
                name: [sorted(signature.inputs), sorted(signature.outputs)]
                for name, signature in graph.signature_def.items()
                if not name.startswith("__")
            },
            "warmed": warmed,
            "batches": {name: batches(name, each) for name, each in requests.items()},
            "ops": {op: sorted(attributes) for op, attributes in ops.items()},
            "needs_xla": any(flag and flag.b for flag in compiled),
        }


if __name__ == "__main__":
    sys.modules["ntp_tf"] = None  # importing it is now an error
    wanted = json.load(sys.stdin)
    print(json.dumps({model: examine(model, extra) for model, extra in wanted.items()}))
