"""The JSON of requests and replies, with the fields of the gRPC messages.

Ranges are described here and checked where gRPC checks them, so that both refuse in the same words.
"""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from mwp_core.limits import MAX_BATCH, MAX_BEAM, MAX_PROBLEM_CHARACTERS, MAX_RETRIEVE_K, MAX_SOLVE_K
from mwp_core.problem import Problem
from mwp_core.rpc.messages import DEFAULT_RETRIEVE_K
from mwp_core.solution import Neighbour, Solution, SolveOptions


class _Request(BaseModel):
    # A misspelt option would otherwise be ignored without a word.
    model_config = ConfigDict(strict=True, extra="forbid")


class _OneText(_Request):
    text: str = Field(
        description=f"A problem in Chinese or English, of up to {MAX_PROBLEM_CHARACTERS} characters.",
        examples=["A crate holds 6 melons. How many melons are in 9 crates?"],
    )


class _ManyTexts(_Request):
    texts: list[str] = Field(description=f"Up to {MAX_BATCH} problems.", fail_fast=True)


class _Solving(_Request):
    """An option left out takes the model's own default."""

    k: int | None = Field(None, description=f"Problems to recall, from 0 (no memory) to {MAX_SOLVE_K}.")
    beam: int | None = Field(None, description=f"The width of the search, from 1 to {MAX_BEAM}.")
    min_confidence: float | None = Field(None, description="From 0 to 1. An answer under it is `unsure`.")

    def options(self) -> SolveOptions:
        return SolveOptions(self.k, self.beam, self.min_confidence)


class _Retrieving(_Request):
    k: int = Field(DEFAULT_RETRIEVE_K, description=f"Problems to return, up to {MAX_RETRIEVE_K}.")


class SolveRequest(_Solving, _OneText):
    pass


class SolveBatchRequest(_Solving, _ManyTexts):
    pass


class RetrieveRequest(_Retrieving, _OneText):
    pass


class RetrieveBatchRequest(_Retrieving, _ManyTexts):
    pass


class CheckRequest(_OneText):
    expression: str = Field(description="An expression, an equation in x, or worked steps.", examples=["6*9"])
    answer: str = Field("", description="If given, the expression must come to it.")


class RememberRequest(CheckRequest):
    id: str = Field("", description="By default, that of the entry it replaces, or one made from the text.")
    columns: dict[str, str] = Field({}, description="Your own fields, such as grade or topic.")


class ForgetRequest(_Request):
    id: str


@dataclass
class SolveBatchResponse:
    solutions: list[Solution]


@dataclass
class RetrieveResponse:
    neighbours: list[Neighbour]


@dataclass
class RetrieveBatchResponse:
    results: list[RetrieveResponse]
    memory_version: str


@dataclass
class CheckResponse:
    expression: str
    answer: str
    steps: list[str]


@dataclass
class RememberResponse:
    """`replaced` is the entry that had the same text. To undo, remember it; if it is null, forget `id`."""

    id: str
    expression: str
    answer: str
    replaced: Problem | None


@dataclass
class ForgetResponse:
    forgotten: bool


@dataclass
class Error:
    """`code` is the name of the gRPC status, and `message` one line that says what to change."""

    code: str
    message: str


@dataclass
class ErrorResponse:
    error: Error
