"""Keras networks and their presets."""
