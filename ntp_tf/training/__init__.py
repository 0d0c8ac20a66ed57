"""The TFX pipeline that trains, gates and pushes every model."""
