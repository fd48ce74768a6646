"""Pointing Prefect's client at the server that the user named, or else at our own."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from baseliner.flows.server import Server, ensure_server
from baseliner.nlp.errors import InputError

_PING_SECONDS = 20


def named_api() -> str | None:
    """The address in `PREFECT_API_URL` or in the user's Prefect profile. Prefect is first imported here."""
    os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
    os.environ.setdefault("DO_NOT_TRACK", "1")
    from prefect.settings import get_current_settings

    return get_current_settings().api.url or None


@contextmanager
def kept_alive(server: Server) -> Iterator[None]:
    finished = threading.Event()

    def ping() -> None:
        while not finished.wait(_PING_SECONDS):
            server.answers()

    threading.Thread(target=ping, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


@contextmanager
def _quiet_console() -> Iterator[None]:
    """Prefect's log still goes to its server; errors reach the caller as exceptions."""
    from prefect.logging.configuration import ensure_logging_setup
    from prefect.logging.handlers import PrefectConsoleHandler

    def not_prefect(record: logging.LogRecord) -> bool:
        return not record.name.startswith("prefect")

    ensure_logging_setup()
    loggers = [
        logging.getLogger(name) for name in (None, "prefect", "prefect.flow_runs", "prefect.task_runs")
    ]
    consoles = {
        handler
        for logger in loggers
        for handler in logger.handlers
        if isinstance(handler, PrefectConsoleHandler)
    }
    for console in consoles:
        console.addFilter(not_prefect)
    try:
        yield
    finally:
        for console in consoles:
            console.removeFilter(not_prefect)


def _bypass_proxies() -> None:
    """Neither the password nor the runs may travel to a proxy that is set for the outside world."""
    if any(key.lower() in ("http_proxy", "https_proxy", "all_proxy", "ws_proxy") for key in os.environ):
        listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
        if "127.0.0.1" not in listed.split(",") and listed != "*":
            os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{listed},127.0.0.1".lstrip(",")


@contextmanager
def connected() -> Iterator[None]:
    """Inside the block, Prefect's own functions talk to the server that Baseliner uses."""
    url = named_api()
    from prefect import get_client, settings

    if url:
        with (
            get_client(sync_client=True) as client,
            settings.temporary_settings({settings.PREFECT_CLIENT_MAX_RETRIES: 0}),
        ):
            if error := client.api_healthcheck():
                raise InputError(
                    f"Cannot reach the Prefect API at {url} ({error}). Check or unset PREFECT_API_URL."
                )
        with _quiet_console():
            yield
        return
    server = ensure_server()
    _bypass_proxies()
    ours: dict[Any, Any] = {
        settings.PREFECT_API_URL: f"{server.url}/api",
        settings.PREFECT_API_AUTH_STRING: server.auth,
    }
    with kept_alive(server), settings.temporary_settings(ours), _quiet_console():
        yield
