"""The solver, as the gateway reaches it, and the model it was last seen to run."""

import asyncio
import logging
import time
from collections.abc import Sequence
from dataclasses import replace

from mwp_core.errors import RealmwpError
from mwp_core.rpc import metrics
from mwp_core.rpc import services_pb2 as pb
from mwp_core.rpc.channels import Endpoint
from mwp_core.rpc.messages import solution_from
from mwp_core.rpc.services_pb2_grpc import SolverServiceStub
from mwp_core.solution import Solution, SolveOptions

FOLLOW_SECONDS = 0.2
_PATIENCE_SECONDS = 5.0

log = logging.getLogger("realmwp.gateway")


class RemoteSolver:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = replace(endpoint, timeout=_PATIENCE_SECONDS)
        self._channel = endpoint.open_async(only_ready=True)
        self._stub = SolverServiceStub(self._channel)
        self._named_at = 0.0
        self.is_up = False
        self.model = pb.GetModelResponse()
        """Kept current in the background, so that a cache hit never waits on a solver."""
        metrics.DEPENDENCY_UP.labels("solver").set_function(lambda: self.is_up)

    async def solve_many(self, texts: Sequence[str], options: SolveOptions) -> list[Solution]:
        asked_at = time.monotonic()
        request = pb.SolveBatchRequest(texts=texts, **vars(options))
        reply = await self._endpoint.call_async(self._stub.SolveBatch, request)
        solutions = [solution_from(solution) for solution in reply.solutions]
        self._note(solutions[-1].model_version, asked_at)
        return solutions

    async def get_model(self) -> pb.GetModelResponse:
        asked_at = time.monotonic()
        reply: pb.GetModelResponse = await self._endpoint.call_async(
            self._stub.GetModel, pb.GetModelRequest()
        )
        self.model.default_k = reply.default_k
        self._note(reply.model_version, asked_at)
        return reply

    async def follow(self) -> None:
        reported = False
        while True:
            try:
                await self.get_model()
                self.is_up, reported = True, False
            except RealmwpError as error:
                if not reported:
                    log.warning("no solver is ready", extra={"fields": {"cause": str(error)}})
                self.is_up, reported = False, True
            await asyncio.sleep(FOLLOW_SECONDS)

    async def close(self) -> None:
        await self._channel.close(None)

    def _note(self, version: str, asked_at: float) -> None:
        # A slow reply from the old model must not undo what a later one said about the new.
        if version and asked_at >= self._named_at:
            self.model.model_version, self._named_at = version, asked_at
