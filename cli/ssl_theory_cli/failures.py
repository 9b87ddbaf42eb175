"""Every way that a command can fail, turned into one message."""

import errno
import functools
import io
import re
import signal
import sys
from collections.abc import Callable
from typing import Any

import click

# Library arguments whose option has another name.
_ALIASES = {"covariance": "cov", "covariances[0]": "cov", "covariances[1]": "cov2", "rng": "seed"}
_ALIASES |= dict.fromkeys(["decay", "power", "spike"], "cov")


class BadInput(click.ClickException):
    exit_code = 2


def _with_options(message: str) -> str:
    """The library puts argument names in backticks; show this command's options instead."""
    params = click.get_current_context().command.params
    flags = {p.name: max(p.opts, key=len) for p in params if isinstance(p, click.Option)}
    flags["covariances"] = "--cov and --cov2"
    return re.sub(r"`([^`\s]+)`", lambda m: flags.get(_ALIASES.get(m[1], m[1]), m[1]), message)


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Run a command's function so that no failure shows a traceback."""

    @functools.wraps(command)
    def run(**options: Any) -> None:
        if sys.stdout is None:
            raise click.ClickException("Standard output is closed.")
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            from ssl_theory import InputError, SslTheoryError

            try:
                command(**options)
                sys.stdout.flush()
            except SslTheoryError as error:
                kind = BadInput if isinstance(error, InputError) else click.ClickException
                raise kind(_with_options(str(error))) from None
        except MemoryError:
            raise BadInput("There is not enough memory for this job; use smaller sizes.") from None
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            sys.exit(130)
        except SystemExit as stop:
            if stop.code == 128 + signal.SIGTERM:
                click.echo("Terminated.", err=True)
            raise
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # click ends quietly on a closed pipe
            sys.stdout = io.StringIO()  # what could not be written is not tried again at exit
            raise click.ClickException(f"{error.strerror or error}.") from None

    return run
