"""The ASGI application: what is served at which path."""

from pathlib import Path

import prometheus_client
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from gateway.core import Gateway
from gateway.http.api import api_routes
from gateway.http.failures import failure_response

PAGE = Path(__file__).resolve().parents[1] / "page"


def create_app(gateway: Gateway, *, trusted: bool) -> FastAPI:
    """`trusted` is `Caller.trusted` for this listener."""
    app = FastAPI(
        title="realmwp",
        summary="Solve school math word problems by analogy with solved ones.",
        version="1",
        # Relative, like every address in the page, so that a proxy may serve all of it under a prefix.
        servers=[{"url": "."}],
        redirect_slashes=False,
        # Both viewers load their scripts from another host.
        docs_url=None,
        redoc_url=None,
    )
    app.include_router(api_routes(gateway, trusted=trusted))
    app.mount("/page", StaticFiles(directory=PAGE))

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> Response:
        return FileResponse(PAGE / "index.html")

    @app.get("/metrics", include_in_schema=False)
    async def metrics() -> Response:
        return Response(prometheus_client.generate_latest(), media_type=prometheus_client.CONTENT_TYPE_LATEST)

    @app.exception_handler(HTTPException)
    async def no_such_route(request: Request, error: HTTPException) -> Response:
        message = f"{request.method} is not served at this path; /openapi.json lists the routes"
        code = "NOT_FOUND" if error.status_code == 404 else "UNIMPLEMENTED"
        return failure_response(error.status_code, code, message, error.headers or {})

    return app
