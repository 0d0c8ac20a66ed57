"""Custom Keras layers, written in `keras.ops` so that any backend runs them."""
