"""ssl-theory explain."""

from typing import Any

import click

from .. import options as opt
from ..failures import guarded

_MEANINGS = {
    "e": "root mean square of the unlabelled scores",
    "theta": "reliance on unlabelled data: 0 is none, 1 is spectral clustering",
    "alpha": "the value to hand to the algorithm",
    "xi_sup": "the end of the admissible xi",
    "q": "noise from estimating the direction with finite data",
    "s": "spread of the data along that direction",
    "xi_m": "where theta reaches 1",
    "xi_sigma": "where q reaches c_u",
    "m": "gap between the class means of the scores",
    "r_over_rho": "sigma^2/(m^2 rho1 rho2), the sum of the next three",
    "term_unlimited_data": "left with unlimited data",
    "term_finite_unlabelled": "the cost of finite unlabelled data",
    "term_finite_labels": "the cost of finite labels",
    "limit_accuracy": "the Laplacian's, when the covariances have equal traces",
    "phase_transition": "points per dimension below which clustering is chance",
    "g": "unlabelled data that the centered method needs, over Bayes's",
    "tau": "the limit of every squared distance over p",
    "effective_dimension": "(tr C)^2/tr C^2; the theory needs it large",
    "trace_gap": "|t|/tau; the theory needs it of order 1 at most",
    "shape_gap": "tr(C1 - C2)^2/(tau^2 sqrt p); likewise",
}
_IN_SWEEPS = (
    "c_l c_u accuracy e theta alpha q term_unlimited_data term_finite_unlabelled "
    "term_finite_labels gain_over_laplacian gap_to_bayes"
)


@click.command(epilog=opt.SWEEP_HELP)
@opt.sizes
@opt.tuning
@opt.rule
@opt.model
@opt.digits
@opt.plot
@opt.output_format
@guarded
def explain(digits: int | None, style: str, **options: Any) -> None:
    """Why is the centered method as accurate as it is, in the limit?

    Gives theta, q and s, the three sources of error, the gain over the Laplacian, the phase
    transition, the gap to Bayes and the concentration of distances. --plot draws the sources of
    error along the sweep, or against theta for a single point.

    \b
    Examples:
      ssl-theory explain --c-l 2 --c-u 8
      ssl-theory explain --c-l 1 --c-u 4 --cov toeplitz:0.1 --plot terms.png
      ssl-theory explain --c-l 2 --c-u 8 --digits 50
    """
    import ssl_theory as st

    from .. import render
    from ..models import take_model, take_sizes
    from ..progress import progress_bar

    plot = options["plot"]
    render.require_outputs(plot)
    setting = take_model(options)
    model, kernel = setting.model, setting.kernel
    if digits is not None:
        from ..precise import precise_rows

        rows = list(precise_rows(setting, options, digits))
        listed = ({"quantity": key, "value": value} for row in rows for key, value in row.items())
        render.show(style, rows, listed, before=[setting.description])
        return
    axes, grid = take_sizes(options)
    with progress_bar("steps"):
        found = st.explain(model, **grid, kernel=kernel, rule=options["rule"])
    single = all(len(values) == 1 for values in axes.values())
    if plot:
        from ssl_theory.figures import terms_plot, theta_terms_plot

        if single:
            drawn = theta_terms_plot(model, found["c_l"].item(), found["c_u"].item(), kernel)
        else:
            drawn = terms_plot(found, axes)
        render.save(drawn, plot)

    after = [f"{title} is left out: {why.replace('`', '')}" for title, why in found.missing.items()]
    if single and style == "table":
        render.say(setting.description)
        _show_sections(found)
        render.say(*[""] * bool(after), *after)
    else:
        table = render.pick(found.iter_rows(), *_IN_SWEEPS.split())
        render.show(style, found.iter_rows(), table, before=[setting.description], after=after)
    render.notes(st.strain_notes(model, kernel=kernel))


def _show_sections(found: Any) -> None:
    from ssl_theory.results.tables import format_cell

    (row,) = found.to_rows()
    for title, section in found.sections.items():
        click.echo(f"\n{title}")
        for key in section:
            click.echo(f"  {key:24}{format_cell(row[key]):14}{_MEANINGS.get(key, '')}".rstrip())
