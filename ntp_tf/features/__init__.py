"""Text to tensors inside the graph, the same in training and serving."""
