"""Fitting a mixture."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from . import _arguments, _core
from ._arguments import RandomState
from ._core import DEFAULTS
from ._distribution import wrap_as
from ._mixture import Mixture
from ._progress import Reporter
from ._request import FORM_NAMES, columns_of, core_options
from ._results import MixtureFit, Progress
from ._rows import rows_to_fit
from ._warnings import DegenerateFitWarning, listed, warn, warn_of_point_masses, warn_of_redundant_columns, warn_of_stop


def fit_of(record: dict[str, Any], options: dict[str, Any], spellings: Iterable[str] = ()) -> MixtureFit:
    """The form keeps the name that `spellings`, or else the options, gave it."""
    asked = (name for name in (*spellings, options["covariance_type"]) if FORM_NAMES[name] == record["covariance_type"])
    record["covariance_type"] = next(asked, record["covariance_type"])
    # What bootstrap needs to repeat the fit. It keeps none of the data.
    kept = options | {name: record[name] for name in ("family", "covariance_type", "rank")} | record.pop("taken", {})
    kept |= {"sample_weight": None, "labels": None, "init": None, "progress": None}
    return MixtureFit(wrap_as(Mixture, record.pop("model")), **record, _options=kept)


def request(X: Any, options: dict[str, Any], families: Collection[str] = ()) -> tuple[Any, dict[str, Any]]:
    """The rows and the options, as the core takes them."""
    rows = rows_to_fit(X, options["sample_weight"], *columns_of(options["init"]), labels=options["labels"])
    by_row = {"sample_weight": rows.weights, "labels": rows.labels}
    checked = core_options(options | by_row, rows.names, rows.values.shape, families)
    had = {"weighted": options["sample_weight"] is not None, "labelled": options["labels"] is not None}
    return rows.values, checked | had


def fit_quietly(rows: Any, n_components: int, options: dict[str, Any], progress: Any) -> MixtureFit:
    """Runs a fit on checked arguments, and leaves the warnings to the caller."""
    with Reporter(progress) as reporter:
        record = _core.fit_mixture(rows, n_components, options | {"progress": reporter.callback}, reporter.heartbeat)
        reporter.show(len(record["history"]), record["log_likelihood"])
    return fit_of(record, options)


def with_defaults(caller: str, options: dict[str, Any]) -> dict[str, Any]:
    """Every keyword of fit_mixture, for a function that passes them on."""
    defaults = fit_mixture.__kwdefaults__ or {}
    if unknown := options.keys() - defaults.keys():
        raise TypeError(f"{caller}() got an unexpected keyword argument {min(unknown)!r}")
    return defaults | options


def warn_of_degeneracy(fit: MixtureFit) -> None:
    warn_of_redundant_columns(fit.redundant_columns, fit.model.columns or [])
    warn_of_point_masses(fit.point_masses, fit.model.columns or [], fit.model._core.is_multivariate())
    if spurious := fit._spurious:
        advice = "Try fewer components" if fit.n_components > 1 else "Check X for ties"
        warn(
            f"{listed('component', spurious)} collapsed: empty, equal to another, or resting on a few rows or ties. "
            f"{advice}{", or prior='auto'" * (fit._options['prior'] is None)}.",
            DegenerateFitWarning,
        )


def warn_of_trouble(fit: MixtureFit, tol: float) -> None:
    warn_of_degeneracy(fit)
    if tol > 0:
        warn_of_stop(
            fit.stop_reason, f"after {fit.n_iter} iterations, the fit", bool(fit.collapsed or fit.redundant_columns)
        )


def fit_mixture(
    X: ArrayLike,
    n_components: int,
    *,
    family: str = DEFAULTS["family"],
    covariance_type: str = DEFAULTS["covariance_type"],
    rank: int | None = None,
    df: float | str | tuple[float, float] | None = None,
    period: float | Mapping[Any, float] | None = None,
    low: float | Mapping[Any, float] | None = None,
    sample_weight: ArrayLike | None = None,
    weight_type: str | None = None,
    labels: ArrayLike | None = None,
    prior: str | None = "auto",
    background: bool = False,
    init: Mixture | None = None,
    fixed: Mapping[int, Any] | str | None = None,
    n_init: int | None = None,
    tol: float = DEFAULTS["tol"],
    max_iter: int | None = None,
    accelerate: bool = DEFAULTS["accelerate"],
    reg_covar: float | None = None,
    random_state: RandomState = DEFAULTS["seed"],
    progress: bool | Callable[[Progress], object] | None = None,
) -> MixtureFit:
    """Searches by a bounded score, and then maximises the likelihood wherever the data determine it.

    Args:
        X: Shape (n,) for a univariate model, or (n, d). Any real array-like, frame or Dask array. NaN is missing.
        n_components: The number of components.
        family: "gaussian", "t", "von_mises", "wrapped_normal", "von_mises_fisher" or "bernoulli".
        covariance_type: "full", "diag", "spherical", "tied", "tied_diag", "tied_spherical", any of mclust's 14
            names such as "VEE", or "factor".
        rank: The number of factors, for "factor": each matrix is then L L' + a diagonal, with so many columns in L.
        df: None estimates one for each component, "tied" estimates one for all, a number holds it, and
            `(low, high)` bounds the estimates.
        period: The length of a turn: 360 for degrees. A number for a circular family, or `{column: number}`, which with
            "gaussian" or "t" makes those columns von Mises.
        low: Where the turn starts, likewise.
        sample_weight: One for each row.
        weight_type: "counts" if a weight is that many rows, or "survey" if only the ratios matter. None takes whole
            numbers for counts.
        labels: For each row, the index of its known component, or -1 or a missing value. Components keep these indices.
        prior: "auto" lets components that the data do not determine keep a prior, and lists them in `shrunk`. None asks
            for the highest sound likelihood, with nothing shrunk.
        background: Adds a last, uniform component over the turn or bounding box, and estimates only its weight.
        init: A mixture to start from, with or without its background. Its order and turns are kept.
        fixed: What to hold: values, as in `{0: {"loc": 0}}`; names of `init`'s parameters, as in `{1: ["weight"]}`; or
            "components", which refits only `init`'s weights.
        n_init: The number of starts. None lets the library choose.
        tol: Stop once the estimated remaining gain in mean log-likelihood is below this. 0 runs `max_iter` iterations.
        max_iter: The most iterations of any one run. None allows 10,000.
        accelerate: False takes plain EM steps.
        reg_covar: Added to each variance, in the data's units, with plain steps. None needs no such help.
        random_state: Seeds the starts.
        progress: True or False for a tqdm bar, or a callable that gets a `Progress` record after each round of the
            search and each iteration of the final run. It can raise StopIteration to end the fit and keep it. None
            shows the bar on a terminal or in a notebook, once a fit has run for two seconds.
    """
    rows, options = request(X, locals())
    fit = fit_quietly(rows, _arguments.count(n_components, "n_components"), options, progress)
    warn_of_trouble(fit, tol)
    return fit
