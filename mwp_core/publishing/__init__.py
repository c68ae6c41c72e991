"""Published versions of the model and the memory: where they are stored, and how a service follows them."""
