"""The user's own Prefect server: started on first need, shared by later runs, gone when idle.

It listens on loopback, wants a password, and keeps its files in a folder that only the user can read,
one for each Prefect version. The user's own Prefect settings and database are left alone.
"""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs
from filelock import FileLock

from baseliner.tasks.fingerprint import library_version
from baseliner.tasks.progress import progress
from baseliner.tasks.store import is_held

_START_SECONDS = 180
_STOP_SECONDS = 30


class Server(NamedTuple):
    pid: int
    port: int
    auth: str  # user:password

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def answers(self) -> bool:
        """Asking also counts as use, and puts off its idle exit."""
        import http.client

        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=10)
        try:
            connection.request("GET", "/api/health")
            return connection.getresponse().status == 200
        except OSError, http.client.HTTPException:
            return False
        finally:
            connection.close()


def server_folder(create: bool = True) -> Path:
    home = Path(os.environ.get("BASELINER_SERVER_HOME") or platformdirs.user_state_path("baseliner"))
    folder = home.expanduser().absolute() / f"prefect-{library_version('prefect')}"
    if create:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _alive(folder: Path) -> bool:
    """The server holds this lock for life, so a stale file never sends the password to a stranger's port."""
    return is_held(folder / "alive.lock")


def announced(folder: Path) -> Server | None:
    with suppress(OSError, ValueError, TypeError):
        return Server(**json.loads((folder / "server.json").read_bytes()))
    return None


def _launch(folder: Path) -> subprocess.Popen[bytes]:
    progress().note("Starting a local Prefect server. Later runs reuse it.")
    (folder / "server.json").unlink(missing_ok=True)
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PREFECT_")}
    with (folder / "server.log").open("wb") as log:
        return subprocess.Popen(
            [sys.executable, "-m", "baseliner.flows.serve"],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def ensure_server() -> Server:
    """The running server, started now if need be."""
    folder, process, deadline = server_folder(), None, time.monotonic() + _START_SECONDS
    with FileLock(folder / "start.lock"):
        while time.monotonic() < deadline and (process is None or process.poll() is None):
            if process is None and not _alive(folder):
                process = _launch(folder)
            elif (server := announced(folder)) and server.answers():
                return server
            time.sleep(0.05)
        if process:
            process.kill()
    raise RuntimeError(f"The Prefect server did not start; see {folder / 'server.log'}.")


def stop_server() -> bool:
    """Whether there was one to stop."""
    folder = server_folder()
    with FileLock(folder / "start.lock"):
        if not _alive(folder) or not (server := announced(folder)):
            return False
        os.kill(server.pid, signal.SIGTERM)
        deadline = time.monotonic() + _STOP_SECONDS
        while _alive(folder) and time.monotonic() < deadline:
            time.sleep(0.05)
        if _alive(folder):
            os.kill(server.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        return True
