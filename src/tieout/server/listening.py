"""Listen on a port until interrupted."""

import asyncio
import errno
import gc
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from tieout.errors import ConfigError
from tieout.server.site import GRACE_S


class _Server(uvicorn.Server):
    on_ready: Callable[[], None]

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            # What was loaded lives to the end, and a search of it for cycles would stall every request at once.
            gc.collect()
            gc.freeze()
            gc.set_threshold(20_000)
            # After each read or write, the event loop waits this long for the interpreter while a question is parsed.
            sys.setswitchinterval(0.0005)
            await asyncio.to_thread(self.on_ready)


def bind(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ConfigError(f"Port {port} is in use. Choose another with --port.") from None
        raise ConfigError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def listen(app: FastAPI, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """On Ctrl-C or SIGTERM, requests under way get a few seconds to finish."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        lifespan="on",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=GRACE_S + 1,
    )
    server = _Server(config)
    server.on_ready = on_ready
    # Uvicorn raises the signal again once it has stopped, and SIGTERM would skip closing the workspace.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server.run([listener])
