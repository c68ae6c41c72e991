"""What a memory holds now: the built entries, less those replaced or forgotten, plus the taught ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal

import numpy as np

from mwp_core.solution import Where
from retriever_service.search.index import Index, Positions
from retriever_service.search.subjects import SubjectIndex, subject_of
from retriever_service.search.vectors import Floats, WordVectors
from retriever_service.store.entries import Store
from retriever_service.store.entry import Entry, Query, digest, matches
from retriever_service.store.records import Reference

_FILTERS_KEPT = 256

Candidate = tuple[float, Entry]
"""An entry, after its cosine with the query."""


class Layers:
    """Not thread-safe."""

    def __init__(self, store: Store, index: Index, width: int) -> None:
        self._store, self._index = store, index
        self._built_matching = lru_cache(_FILTERS_KEPT)(
            lambda where: np.array(store.matching(where), np.int64)
        )
        self._hidden: set[int] = set()
        # Taught entries fill the first rows of `_vectors`; `_rows` is by id, in the order of teaching.
        self._taught: list[Entry] = []
        self._vectors: Floats = np.empty((16, width), dtype=np.float32)
        self._rows: dict[str, int] = {}
        self._ids_by_key: dict[str, str] = {}
        self._ids_by_wording: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._subjects = SubjectIndex()
        self.renamed: dict[str, str] = {}
        """By the id that it has here, the id that a taught entry asked for and found taken."""

    def __len__(self) -> int:
        return self._index.count - len(self._hidden) + len(self._taught)

    def with_id(self, id: str) -> Entry | None:
        return self._taught[self._rows[id]] if id in self._rows else self._built("id", id)

    def with_key(self, key: str) -> Entry | None:
        return self.with_id(self._ids_by_key[key]) if key in self._ids_by_key else self._built("key", key)

    def _built(self, field: Literal["id", "key"], value: str) -> Entry | None:
        return next(iter(self._visible(self._store.having(field, value))), None)

    def _visible(self, entries: dict[int, Entry]) -> list[Entry]:
        return [entry for position, entry in entries.items() if position not in self._hidden]

    def put(self, entry: Entry, vector: Floats) -> None:
        """Its text must have been removed first. If another problem has its id, it gets a suffix."""
        wanted = entry.id
        while self.with_id(entry.id):
            entry = entry._replace(id=f"{entry.id}~{entry.key[:4]}")
        if entry.id != wanted:
            self.renamed[entry.id] = wanted
        row = len(self._taught)
        if row == len(self._vectors):
            self._vectors = np.concatenate([self._vectors, np.empty_like(self._vectors)])
        self._vectors[row] = vector
        self._taught.append(entry)
        self._rows[entry.id] = row
        self._ids_by_key[entry.key] = entry.id
        self._ids_by_wording[entry.wording][entry.id] = None
        self._subjects.put(entry.id, entry.sketch)

    def hide(self, problem: Reference) -> None:
        self._hidden.update(self._store.having("key", problem.key))
        same_id = self._store.having("id", problem.id).items()
        self._hidden.update(position for position, entry in same_id if digest(entry.text) == problem.text)

    def remove(self, key: str) -> None:
        self._hidden.update(self._store.having("key", key))
        if (id := self._ids_by_key.get(key)) is None:
            return
        self.renamed.pop(id, None)
        self._subjects.remove(id)
        row = self._rows.pop(id)
        entry, last = self._taught[row], self._taught.pop()
        del self._ids_by_key[entry.key], self._ids_by_wording[entry.wording][id]
        if last is not entry:
            self._taught[row], self._vectors[row] = last, self._vectors[len(self._taught)]
            self._rows[last.id] = row

    def is_in_index(self, entry: Entry) -> bool:
        """Whether the built index has its text, or an earlier one under its id, hidden or not."""
        same_id = self._store.having("id", entry.id)
        return bool(self._store.having("key", entry.key) or self._hidden & same_id.keys())

    def hidden(self) -> Iterator[Entry]:
        for position in sorted(self._hidden):
            yield self._store.at([position])[position]

    def taught(self) -> list[Entry]:
        return [self._taught[row] for row in self._rows.values()]

    def snapshot(self) -> Iterator[list[Entry]]:
        """Pages of every entry held now, unaffected by later changes."""
        hidden, taught = set(self._hidden), self.taught()

        def pages() -> Iterator[list[Entry]]:
            for page in self._store.pages():
                yield [entry for position, entry in page.items() if position not in hidden]
            yield taught

        return pages()

    def shortlists(self, queries: Sequence[Query], most: int, where: Where = ()) -> Iterator[list[Candidate]]:
        """For each query its `most` nearest entries, and those in its own wording however far."""
        vectors = np.stack([query.vector for query in queries])
        among = self._built_matching(where) if where else None
        rows = (
            [row for row, entry in enumerate(self._taught) if matches(entry.columns, where)]
            if where
            else None
        )
        for query, built in zip(queries, self._nearest_built(vectors, most, among), strict=True):
            entries = self._store.at([position for _, position in built])
            nearest = [(cosine, entries[position]) for cosine, position in built]
            if self._taught if rows is None else rows:
                nearest += self._nearest_taught(query.vector, most, rows)
                nearest = sorted(nearest, key=lambda candidate: -candidate[0])[:most]
            found = {entry.id: (cosine, entry) for cosine, entry in nearest}
            alike = self._worded_like(query, most)
            found.update((entry.id, (1.0, entry)) for entry in alike if matches(entry.columns, where))
            yield list(found.values())

    def on_same_subject(
        self, query: Query, vectors: WordVectors, most: int, where: Where = ()
    ) -> list[Candidate]:
        """Taught entries that share the query's rare words, however they are worded."""
        ids = self._subjects.nearest(subject_of(query.words, vectors), most) if self._subjects else []
        rows = [self._rows[id] for id in ids if matches(self._taught[self._rows[id]].columns, where)]
        return [(float(self._vectors[row] @ query.vector), self._taught[row]) for row in rows]

    def _nearest_built(
        self, vectors: Floats, most: int, among: Positions | None, spare: int = 64
    ) -> list[list[tuple[float, int]]]:
        """A GPU index cannot filter, so hidden entries are dropped, and more fetched as needed."""
        products, positions = self._index.search(vectors, most + min(spare, len(self._hidden)), among)
        nearest = []
        for vector, cosines, row in zip(vectors, products.tolist(), positions.tolist(), strict=True):
            kept = [
                hit for hit in zip(cosines, row, strict=True) if hit[1] >= 0 and hit[1] not in self._hidden
            ]
            if len(kept) < most and row[-1] >= 0:
                (kept,) = self._nearest_built(vector[None], most, among, spare * 8)
            nearest.append(kept[:most])
        return nearest

    def _nearest_taught(self, vector: Floats, most: int, rows: list[int] | None) -> list[Candidate]:
        # Not `@`, after which the threads of numpy's BLAS spin.
        cosines = np.einsum("nd,d->n", self._vectors[rows or slice(len(self._taught))], vector)
        best = np.argpartition(-cosines, min(most, len(cosines)) - 1)[:most]
        return [(float(cosines[at]), self._taught[rows[at] if rows else at]) for at in best]

    def _worded_like(self, query: Query, most: int) -> list[Entry]:
        taught_ids = islice(reversed(self._ids_by_wording.get(query.wording, {})), most)
        entries = [self._taught[self._rows[id]] for id in taught_ids]
        built = self._store.having("wording", query.wording, most)
        entries += self._visible(built)
        if max(len(entries), len(built)) >= most and (same := self.with_key(query.key)):
            entries.append(same)
        return entries
