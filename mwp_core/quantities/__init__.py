"""Read a problem's text: its language, its quantities and the words around them."""

from mwp_core.quantities.question import KINDS, Quantity, Question
from mwp_core.quantities.reading import read_question

__all__ = ["KINDS", "Quantity", "Question", "read_question"]
