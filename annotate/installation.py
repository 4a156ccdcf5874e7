"""Bring the data directory and the schema up to date."""

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files import locks
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor


def prepare() -> None:
    try:
        settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
            locks.lock(lock, locks.LOCK_EX)  # two commands may start on a new installation at once
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("createcachetable", verbosity=0)
                call_command("migrate", verbosity=0, interactive=False)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use the data directory {settings.DATA_DIR}: {error.strerror}. Set RASHOMON_DATA_DIR."
        ) from None
    except DatabaseError as error:
        where = "DATABASE_URL" if connection.vendor == "postgresql" else connection.settings_dict["NAME"]
        raise ImproperlyConfigured(
            f"Cannot use the database ({where}): {str(error).splitlines()[0]}"
        ) from None
