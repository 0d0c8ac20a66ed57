"""TensorFlow and the ops of tensorflow-text, imported in silence."""

import gc
import os
from pathlib import Path

from ntp_tf.inference.noise import STDERR, diverted

__all__ = ["tf"]

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

# The import makes a great many objects that live for ever. Collecting among them takes a fifth of
# its time, and later comes out of some problem's budget.
_collecting = gc.isenabled()
gc.disable()
try:
    # The libraries announce oneDNN and CUDA as they load, before they read the log level.
    with Path(os.devnull).open("w") as _nowhere, diverted(_nowhere, STDERR):
        import tensorflow as tf
        import tensorflow_text  # noqa: F401
    gc.freeze()
finally:
    if _collecting:
        gc.enable()
