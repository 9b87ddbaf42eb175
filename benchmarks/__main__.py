"""Run benchmarks, and print their tables as Markdown."""

import importlib
import inspect
import pkgutil
import time
import warnings

import click

from ssl_theory import UnreachedWarning
from ssl_theory.results.tables import format_cell, keys_of


@click.command()
@click.argument("suite", type=click.Choice(["speed", "agreement"]))
@click.argument("names", nargs=-1)
def main(suite, names):
    """Run SUITE, or only its modules or tables with these NAMES."""
    warnings.simplefilter("ignore", UnreachedWarning)
    package = importlib.import_module(f"benchmarks.{suite}")
    for found in pkgutil.iter_modules(package.__path__):
        module = importlib.import_module(f"{package.__name__}.{found.name}")
        for name, table in vars(module).items():
            own = inspect.isgeneratorfunction(table) and table.__module__ == module.__name__
            if own and name[0] != "_" and (not names or {name, found.name} & set(names)):
                started, rows = time.perf_counter(), list(table())
                keys = keys_of(rows)
                lines = [keys, ["---"] * len(keys)]
                lines += [[format_cell(row.get(key), 3) for key in keys] for row in rows]
                click.echo(f"\n## {found.name}: {name} ({time.perf_counter() - started:.0f} s)\n")
                click.echo("\n".join(f"| {' | '.join(line)} |" for line in lines))


if __name__ == "__main__":
    main()
