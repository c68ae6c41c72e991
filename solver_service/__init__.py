"""The REAL model, its decoding and confidence, and their server."""
