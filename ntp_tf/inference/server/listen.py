"""Opening the ports, watching the models folder, and stopping without dropping a request."""

import asyncio
import contextlib
import signal
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import grpc
from aiohttp import web

from ntp_tf.errors import InputError, SetupError
from ntp_tf.inference.server import grpc_api, rest_api
from ntp_tf.inference.server.repository import Repository

POLL_SECONDS = 1.0
DRAIN_SECONDS = 10.0
# These mostly wait for TensorFlow. With many, a status call does not queue behind predictions.
REQUEST_THREADS = 64


@dataclass(frozen=True)
class Tls:
    certificate: Path
    key: Path

    def context(self) -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.certificate, self.key, password="")
        except ssl.SSLError:
            raise InputError(
                f"{self.certificate} and {self.key} are not a PEM certificate and its key, "
                "without a password"
            ) from None
        return context


@dataclass(frozen=True)
class Ports:
    host: str = "127.0.0.1"
    grpc: int = 8500  # 0 for any free one
    rest: int | None = 8501  # None for no REST
    tls: Tls | None = None


async def serve(repository: Repository, ports: Ports, announce: Callable[[str], None]) -> None:
    """Serve until SIGINT or SIGTERM. `announce` gets each address, as `--server` takes it."""
    host = f"[{ports.host}]" if ":" in ports.host else ports.host
    tls, stop = ports.tls, asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with contextlib.AsyncExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor(REQUEST_THREADS))
        server = grpc_api.create_server(repository, threads)
        try:
            if tls:
                pair = tls.key.read_bytes(), tls.certificate.read_bytes()
                credentials = grpc.ssl_server_credentials([pair])
                port = server.add_secure_port(f"{host}:{ports.grpc}", credentials)
            else:
                port = server.add_insecure_port(f"{host}:{ports.grpc}")
        except RuntimeError:
            raise _cannot_listen(host, ports.grpc) from None
        server.start()
        stack.push_async_callback(asyncio.to_thread, lambda: server.stop(DRAIN_SECONDS).wait())
        addresses = [f"grpc{'s' if tls else ''}://{host}:{port}"]
        if ports.rest is not None:
            app = rest_api.create_app(repository, threads)
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=DRAIN_SECONDS)
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            context = tls.context() if tls else None
            try:
                await web.TCPSite(runner, ports.host, ports.rest, ssl_context=context).start()
            except OSError:
                raise _cannot_listen(host, ports.rest) from None
            addresses.append(f"http{'s' if tls else ''}://{host}:{runner.addresses[0][1]}")
        for address in addresses:
            announce(address)
        while not stop.is_set():
            try:
                await asyncio.wait_for(stop.wait(), POLL_SECONDS)
            except TimeoutError:
                await asyncio.to_thread(repository.refresh)


def _cannot_listen(host: str, port: int) -> SetupError:
    return SetupError(f"cannot listen on {host}:{port}: it is in use, or not this machine's")
