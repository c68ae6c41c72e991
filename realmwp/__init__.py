"""Solve school math word problems by analogy with solved ones."""
