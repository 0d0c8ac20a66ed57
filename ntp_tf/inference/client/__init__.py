"""A client of TF Serving and `ntp serve` that does not import TensorFlow."""
