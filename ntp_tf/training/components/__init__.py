"""The pipeline steps that TFX does not provide."""
