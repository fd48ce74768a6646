"""The server process that `baseliner.flows.server` starts, in its folder."""

import json
import os
import secrets
import socket
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from baseliner.flows.liveness import reap
from baseliner.flows.server import Server

IDLE_SECONDS = 1800
_REAP_SECONDS = 3
_OWN = "x-housekeeping"


def _listen(folder: Path) -> tuple[socket.socket, Server]:
    """The password and, while it is free, the port stay the same, so that a browser tab keeps working."""
    password, last_port = folder / "password", folder / "port"
    if not password.exists() or not password.read_text():
        password.write_text(secrets.token_urlsafe(24))
    listener = None
    with suppress(OSError, ValueError):
        listener = socket.create_server(("127.0.0.1", int(last_port.read_text())))
    listener = listener or socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    last_port.write_text(str(listener.getsockname()[1]))
    return listener, Server(os.getpid(), listener.getsockname()[1], f"baseliner:{password.read_text()}")


def _keep_reaping(folder: Path) -> None:
    from prefect import get_client

    free_since: dict[Any, float] = {}
    with get_client(sync_client=True, httpx_settings={"headers": {_OWN: "1"}, "trust_env": False}) as client:
        while True:
            time.sleep(_REAP_SECONDS)
            try:
                reap(client, folder, free_since)
            except Exception:  # such as a busy database; the next round tries again
                traceback.print_exc()


def _serve(folder: Path) -> None:
    listener, address = _listen(folder)
    os.environ |= {
        "DO_NOT_TRACK": "1",
        "PREFECT_HOME": str(folder),
        "PREFECT_API_URL": f"{address.url}/api",
        "PREFECT_API_AUTH_STRING": address.auth,
        "PREFECT_SERVER_API_AUTH_STRING": address.auth,
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": address.url,
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(folder / "ui"),
    }
    (folder / "server.json").write_text(json.dumps(address._asdict()))
    import uvicorn
    from prefect.server.api.server import create_app

    app, last_used = create_app(final=True), time.monotonic()

    async def watched(scope: Any, receive: Any, send: Any) -> None:
        nonlocal last_used
        if _OWN.encode() not in dict(scope.get("headers", ())):
            last_used = time.monotonic()
        await app(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(watched, log_level="warning", timeout_graceful_shutdown=5))

    def exit_when_idle() -> None:
        nonlocal last_used
        patience = float(os.environ.get("BASELINER_SERVER_IDLE_SECONDS") or IDLE_SECONDS)
        while not server.started or time.monotonic() - last_used < patience:
            if not (folder / "server.json").exists():  # its folder was deleted
                break
            last_used = last_used if server.started else time.monotonic()
            time.sleep(1)
        server.should_exit = True

    threading.Thread(target=exit_when_idle, daemon=True).start()
    threading.Thread(target=_keep_reaping, args=[folder], daemon=True).start()
    server.run([listener])


if __name__ == "__main__":
    os.umask(0o077)
    with FileLock(Path.cwd() / "alive.lock", timeout=10):
        _serve(Path.cwd())
