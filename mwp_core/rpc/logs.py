"""Logs as one JSON object a line, on standard error. Users' text appears only at level `debug`."""

import json
import logging
import traceback
from datetime import UTC, datetime

from mwp_core.rpc.calls import current_call


class JsonFormatter(logging.Formatter):
    def __init__(self, service: str, show_text: bool) -> None:
        super().__init__()
        self._service = service
        self._show_text = show_text

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if call := current_call.get():
            line["request_id"] = call.request_id
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message can quote the problem; its class and frames cannot.
            line["error"] = repr(error) if self._show_text else type(error).__name__
            line["traceback"] = "".join(traceback.format_tb(error.__traceback__))
        return json.dumps(line)


def start_logging(service: str, level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(service, show_text=level == "debug"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("realmwp").setLevel(level.upper())
