"""Runs and data sets in a line each, worded so that no two look alike."""

from datetime import datetime

from microdash.dataset import Setup
from microdash.errors import counted, listing
from microdash.figures.report import kind_title
from microdash.settings import Settings
from microdash.studies.framework.options import options
from microdash.studies.framework.result import ANALYSE
from microdash.studies.framework.study import STUDIES
from microdash.studies.prediction.predict import PredictSpec
from microdash.studies.summary.parts import SummarySpec
from microdash.web.controls import as_shown
from microdash.workspace import Workspace
from microdash.workspace.datasets import Entry
from microdash.workspace.runs import IMPORT, PREDICT, Run

_MOST_ITEMS = 12
_SPECS: dict[str, type[Settings]] = {PREDICT: PredictSpec, ANALYSE: SummarySpec}


def when(time: float) -> str:
    return f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}"


def about_entry(entry: Entry) -> str:
    size = f"{counted(entry.shape[0], 'sample')} × {counted(entry.shape[1], 'gene')}"
    return size if entry.is_example else f"{size}, {when(entry.created)}"


def title_of(workspace: Workspace, run: Run) -> str:
    request, names = run.request, [workspace.results.name_of(source) for source in run.request.inputs]
    if request.kind == IMPORT:
        return f"Import: {request.spec['name']}"
    if request.kind == PREDICT:
        return f"Prediction: {names[0]}, by {request.spec['name']}"
    on = f": {names[0]}" + f", by {request.spec['label']}" * bool(request.spec["label"]) if names else ""
    return kind_title(request.kind) + on + "".join(f", in {name}" for name in names[1:])


def about_run(run: Run) -> str:
    """When it was asked for, its settings, its data set's setup, and the start of its id."""
    setups = (_setup(source.setup) for source in run.request.inputs)
    return " · ".join(filter(None, [when(run.asked), _settings(run), *setups, f"#{run.id[:6]}"]))


def _settings(run: Run) -> str:
    if run.request.kind == IMPORT:
        return ""
    changed = []
    for option in options(_SPECS.get(run.request.kind) or STUDIES[run.request.kind].spec_type):
        value = run.request.spec.get(option.name, option.default)
        items = value if isinstance(value, list) else [value]
        if option.name != "label" and (tuple(items) if option.several else value) != option.default:
            titles = {choice.value: choice.title for choice in option.choices}
            shown = ", ".join(titles.get(item) or as_shown(item) for item in items[:_MOST_ITEMS])
            changed.append(
                f"{option.title}: {shown}" + f" and {len(items) - _MOST_ITEMS} more" * (len(items) > _MOST_ITEMS)
            )
    return "; ".join(changed) or "Default settings"


def _setup(setup: Setup) -> str:
    merges = setup.relabel.get(setup.label or "", {})
    parts = {
        f"without {listing(setup.exclude, 3)}": setup.exclude,
        ", ".join(f"{old} as {new}" if new else f"{old} dropped" for old, new in merges.items()): merges,
        f"patients by '{setup.groups}'": setup.groups,
        f"{counted(len(setup.together), 'pair')} together": setup.together,
        f"batches by {listing(setup.batches or ())}": setup.batches,
        f"prepared as {setup.recipe and setup.recipe.values_are}": setup.recipe,
    }
    return "; ".join(text for text, holds in parts.items() if holds)
