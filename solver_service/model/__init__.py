"""The REAL network and its decoding. Token ids in, probabilities out: it needs only torch and numpy."""
