"""The REAL network, and decoding from it: token ids in, probabilities out."""
