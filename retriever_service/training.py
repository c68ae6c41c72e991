"""Word2Vec training: the one place that needs gensim."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from mwp_core.errors import InputError
from mwp_core.quantities import read_question
from retriever_service.vectors import WordVectors, unit_length
from retriever_service.words import split_words

WIDTH = 64
MOST_WORDS = 18_000  # 2.3 MB of 16-bit vectors
FEWEST_USES = 3


def train_vectors(texts: Iterable[str], seed: int = 0, plain: bool = False) -> WordVectors:
    """Vectors for the words of `texts`; the same texts and seed give the same vectors."""
    return _word2vec(_sentences(texts), seed, plain)


def _sentences(texts: Iterable[str]) -> list[list[str]]:
    sentences = []
    for text in texts:
        with suppress(InputError):  # An empty or over-long text has no words to learn from.
            sentences.append(split_words(read_question(text)).words)
    return sentences


def _word2vec(sentences: list[list[str]], seed: int, plain: bool) -> WordVectors:
    from gensim.models import Word2Vec  # Takes seconds to import, and small banks never get here.

    # More than one worker makes the result depend on thread timing.
    model = Word2Vec(
        vector_size=WIDTH, window=3, min_count=FEWEST_USES, max_final_vocab=MOST_WORDS, workers=1, seed=seed
    )
    model.build_vocab(sentences)
    words: list[str] = model.wv.index_to_key
    if not words:
        return WordVectors([], [], np.zeros((0, WIDTH), dtype=np.float32), plain)
    model.train(sentences, total_examples=len(sentences), epochs=8)
    shares = [model.wv.get_vecattr(word, "count") / model.corpus_total_words for word in words]
    table = model.wv.vectors
    if not plain:
        # Word2Vec's vectors share one direction, which would make every two problems look alike.
        table = unit_length(table - unit_length(table).mean(axis=0) * np.linalg.norm(table, axis=1)[:, None])
    return WordVectors(words, shares, table, plain)
