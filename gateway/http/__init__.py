"""The gateway over HTTP: a JSON API, its OpenAPI description, metrics and the page."""

from gateway.http.listener import serve_http

__all__ = ["serve_http"]
