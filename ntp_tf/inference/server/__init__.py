"""`ntp serve`: the part of TF Serving that the client uses, without Docker."""
