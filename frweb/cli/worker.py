"""`frweb worker`: more hands for the workbench that `frweb serve` runs."""

import contextlib
import os

import typer

from frweb.cli import options
from recovery_engine.errors import DeviceError
from recovery_engine.settings import DeviceChoice


def worker(device: options.DeviceOption = DeviceChoice.AUTO) -> None:
    """Run a worker, or one for each GPU, until Ctrl-C. It needs the environment of `frweb serve`."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "frweb.settings"
    from frweb.core import server
    from frweb.core.errors import RefusedError

    try:
        with server.until_stopped():
            _run(_gpus(device))
    except (DeviceError, RefusedError, OSError) as error:
        typer.echo(f"The worker cannot start. {error}", err=True)
        raise typer.Exit(1) from error
    typer.echo("Stopped.")


def _gpus(device: DeviceChoice) -> list[str]:
    """Each as CUDA_VISIBLE_DEVICES would name it."""
    from recovery_engine.solvers.devices import count_gpus, find_device

    if find_device(device).is_host:
        return []
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    return chosen.split(",")[: count_gpus()] if chosen else [str(index) for index in range(count_gpus())]


def _run(gpus: list[str]) -> None:
    import django
    from django.conf import settings
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from frweb.core.errors import RefusedError
    from frweb.jobs.supervisor import Worker, keep_alive

    django.setup()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise RefusedError(
            f"Its database is empty or of an older version. Start `frweb serve` first, with the same "
            f"FRWEB_DATA_DIR ({settings.DATA_DIR}) and DATABASE_URL."
        )
    workers = [Worker.for_gpu(gpu) for gpu in gpus] or [Worker("--device", DeviceChoice.CPU)]
    with contextlib.ExitStack() as stack:
        for each in workers:
            stack.enter_context(each)
        typer.echo(f"Working on {'GPU ' + ', '.join(gpus) if gpus else 'the CPU'} (Ctrl-C stops it)")
        keep_alive(*workers)
