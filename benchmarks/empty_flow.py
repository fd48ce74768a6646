"""The least that any Prefect flow costs against Baseliner's server; with an argument, plus one import."""

import importlib
import os
import sys

from baseliner.flows.server import ensure_server

server = ensure_server()
os.environ |= {
    "PREFECT_API_URL": f"{server.url}/api",
    "PREFECT_API_AUTH_STRING": server.auth,
    "DO_NOT_TRACK": "1",
}


@importlib.import_module("prefect").flow
def empty() -> None:
    for module in sys.argv[1:]:
        importlib.import_module(module)


empty()
