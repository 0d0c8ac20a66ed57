"""Running SavedModels, in process or on a server."""
