"""The `rashomon` command."""

import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

from annotate.site import environment


def main() -> None:
    arguments = sys.argv[1:]
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotate.site.settings"
    if arguments[:1] == ["serve"] and "--demo" in arguments:
        # This must come before the settings are read: the demo never touches a real study.
        os.environ["RASHOMON_DATA_DIR"] = str(environment.data_dir() / "demo")
        os.environ.pop("DATABASE_URL", None)
    try:
        django.setup()
        if arguments in ([], ["help"], ["--help"], ["-h"]):
            print(_usage())
        elif arguments in (["version"], ["--version"]):
            print(version("rashomon"))
        else:
            if arguments[0] in _DJANGO_COMMANDS_ON_THE_DATABASE:
                _prepare()
            execute_from_command_line(["rashomon", *arguments])
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Without this Python complains again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


_DJANGO_COMMANDS_ON_THE_DATABASE = {"changepassword", "dbshell", "migrate", "shell", "showmigrations"}


def _prepare() -> None:
    from annotate import installation  # needs the settings

    installation.prepare()


def _usage() -> str:
    ours = {name: app for name, app in get_commands().items() if app in ("annotate", "analytics")}
    lines = [f"  {name:<20}{load_command_class(app, name).help}" for name, app in sorted(ours.items())]
    return "\n".join(["Usage: rashomon COMMAND [--help]", "", *lines])
