"""Running SavedModels, in process or on a server."""

import os

# gRPC reads this as it loads. Its log would only repeat the failures that we report.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
