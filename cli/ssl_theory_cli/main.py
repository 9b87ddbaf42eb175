"""The entry point."""

import gc

import click

from .commands.accuracy import accuracy
from .commands.blocks import blocks
from .commands.continuum import continuum
from .commands.estimate import estimate
from .commands.explain import explain
from .commands.figure import figure
from .commands.label import label
from .commands.plan import plan
from .commands.simulate import simulate
from .commands.table import table


@click.group(
    commands=[accuracy, explain, simulate, plan, estimate, label, blocks, figure, table, continuum],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="ssl-theory", prog_name="ssl-theory")
def main() -> None:
    """Predict the accuracy of graph semi-supervised learning without running an experiment.

    \b
    Examples:
      ssl-theory accuracy --c-l 2 --c-u 8
      ssl-theory plan --target 0.82 --n-u 800
      ssl-theory estimate pilot.csv --n-l 100,400
      ssl-theory label pilot.csv --out labels.csv
      ssl-theory figure 2 --theory-only

    \b
    Shell completion (or zsh_source; for fish, pipe fish_source to source):
      eval "$(_SSL_THEORY_COMPLETE=bash_source ssl-theory)"
    """


def run() -> None:
    """The program. Collecting garbage among scipy's modules would take a fifth of a short run."""
    gc.set_threshold(200_000)
    try:
        main(prog_name="ssl-theory")
    finally:
        gc.freeze()
