"""SolverService over an Engine."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from mwp_core.answers import marking
from mwp_core.rpc import messages
from mwp_core.rpc.access import Caller
from mwp_core.rpc.channels import Endpoint
from mwp_core.rpc.generated import services_pb2 as pb
from mwp_core.rpc.remote_retriever import RemoteRetriever
from mwp_core.rpc.server import Server, ServerSettings, Service
from mwp_core.solution import SolveOptions
from mwp_core.storage.following import Follower, Source
from solver_service.scheduler import BatchingSolver

if TYPE_CHECKING:
    from solver_service.engine import Engine

log = logging.getLogger("realmwp.solver")


def solver_service(solver: BatchingSolver) -> Service:
    async def solve(request: pb.SolveRequest, _: Caller) -> pb.SolveResponse:
        messages.check_sendable(request.text)
        [solution] = await solver.solve_many([request.text], messages.options_from(request))
        return pb.SolveResponse(solution=messages.solution_message(messages.readable(solution)))

    async def solve_batch(request: pb.SolveBatchRequest, _: Caller) -> pb.SolveBatchResponse:
        messages.check_batch(request.texts)
        solutions = await solver.solve_many(request.texts, messages.options_from(request))
        return pb.SolveBatchResponse(solutions=map(messages.solution_message, solutions))

    async def mark(request: pb.MarkRequest, _: Caller) -> pb.MarkResponse:
        [solution] = await solver.solve_many([request.text], SolveOptions())
        marked = await asyncio.to_thread(
            marking.mark, request.text, request.pupil_answer, solution, request.key
        )
        return pb.MarkResponse(marking=vars(marked))

    async def get_model(request: pb.GetModelRequest, _: Caller) -> pb.GetModelResponse:
        return pb.GetModelResponse(model_version=solver.engine.version)

    return Service(
        messages.SOLVER, {"Solve": solve, "SolveBatch": solve_batch, "Mark": mark, "GetModel": get_model}
    )


def _warmed_up(engine: "Engine") -> "Engine":
    engine.warm_up(for_batches=True)
    return engine


async def serve(
    settings: ServerSettings,
    source: Source,
    load_engine: Callable[[Path | None], "Engine"],
    retriever_endpoint: Endpoint | None,
    *,
    max_queue: int,
    batch_tokens: int,
) -> None:
    follower = Follower(source, "model", lambda folder: _warmed_up(load_engine(folder)))
    async with AsyncExitStack() as stack:
        retriever = RemoteRetriever(retriever_endpoint) if retriever_endpoint else None
        if retriever:
            stack.push_async_callback(retriever.close)
        else:
            log.warning("no --retriever was given, so problems are answered without memory")
        solver = BatchingSolver(retriever, max_queue=max_queue, batch_tokens=batch_tokens)
        server = await stack.enter_async_context(Server(settings, solver_service(solver)))
        # On the model's own thread, because torch keeps a pool of workers for each thread that computes.
        solver.engine = await asyncio.wrap_future(solver.thread.submit(follower.first))
        async with follower.following(lambda engine: setattr(solver, "engine", engine)):
            await server.run()
