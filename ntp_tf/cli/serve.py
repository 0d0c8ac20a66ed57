"""`ntp serve`: serve the models with TF Serving's APIs."""

import os
from pathlib import Path

import click

from ntp_tf.cli.options import EXISTING_FILE, folder_option
from ntp_tf.inference.models import ModelLocation

_PORT = click.IntRange(0, 65535)


@click.command(
    epilog="Example: ntp serve, then elsewhere: ntp prove examples --server localhost:8500"
)
@folder_option
@click.option("--port", type=_PORT, help="For gRPC; 0 takes a free one. Default: 8500.")
@click.option("--rest-port", type=_PORT, help="For REST. Default: 8501, or none with --port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets anyone in.")
@click.option(
    "--keep",
    type=click.IntRange(min=1),
    default=2,
    show_default=True,
    help="How many of each model's newest versions to serve, beside labelled ones.",
)
@click.option("--threads", type=click.IntRange(min=1), help="Cores to use. Default: all.")
@click.option("--tls-cert", type=EXISTING_FILE, help="A PEM certificate, for TLS on both ports.")
@click.option("--tls-key", type=EXISTING_FILE, help="Its private key.")
def command(
    folder: Path | None,
    port: int | None,
    rest_port: int | None,
    host: str,
    keep: int,
    threads: int | None,
    tls_cert: Path | None,
    tls_key: Path | None,
) -> None:
    """Serve the models over TF Serving's gRPC and REST APIs, and load new versions as they come.

    Once the models are ready, opens the ports and prints each address, as --server takes it.
    """
    import asyncio
    import logging

    if bool(tls_cert) != bool(tls_key):
        raise click.UsageError("--tls-cert and --tls-key go together")
    if port is None:
        port, rest_port = 8500, 8501 if rest_port is None else rest_port
    if folder:
        ModelLocation(folder).own_models()
    log, handler = logging.getLogger("ntp_tf"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False

    from ntp_tf.inference.server.listen import Ports, Tls, serve
    from ntp_tf.inference.server.repository import Repository

    if tls := Tls(tls_cert, tls_key) if tls_cert and tls_key else None:
        tls.context()  # refuse a wrong key before the models load
    repository = Repository(folder, keep, threads or len(os.sched_getaffinity(0)))
    asyncio.run(serve(repository, Ports(host, port, rest_port, tls), click.echo))
