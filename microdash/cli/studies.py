"""The commands that run a study and print its result."""

import argparse
import sys
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from microdash.cli.data import add_data_flags, add_new_cohort_flags, load, load_all
from microdash.cli.flags import add_flags, given_values
from microdash.figures.tables import as_text
from microdash.storage.archive import replacing
from microdash.studies.framework.result import ANALYSE, Result
from microdash.studies.framework.running import Running, run
from microdash.studies.framework.study import STUDIES, Study
from microdash.studies.prediction.model import MODEL_FILE, load_model
from microdash.studies.prediction.predict import PredictSpec, predict
from microdash.studies.search import GeneSearch
from microdash.studies.simulations.base import simulations
from microdash.studies.summary.parts import SummarySpec, analyse

_GENES_PRINTED = 20
# What to print of the tables that are too wide for a terminal.
_PRINTED = {
    "quality": ("samples", "^(sample|class|flaws|depth|detected|share_missing|likeness)$"),
    "compare": ("summary", "^(method|mean_error|balanced_error|auc|p_against_winner)$"),
    "estimate": ("summary", "^(title|error|balanced_error|valid|report|deviation_bound)$"),
    "signature": ("panel", "^(gene|role|class|weight|above|share_chosen|stand_ins)$"),
    "genes": ("genes", "^(gene|highest_in|log_fold_change|statistic|p_value|fdr)$"),
    "validate": ("calls", "^(sample|class|call|probability|best_class|unlike_training)$"),
    "search": ("sets", r"^(set|gene_\d|score|rank_\d)$"),
}


def configure(parser: argparse.ArgumentParser, name: str) -> None:
    if name == "simulate":
        names = parser.add_subparsers(metavar="NAME", required=True)
        for id, study in simulations().items():
            _configure_study(names.add_parser(id, help=study.shows, description=study.shows, allow_abbrev=False), study)
    elif name == "predict":
        parser.add_argument("model", metavar="MODEL", help="a file from `microdash train`")
        add_flags(parser, "settings", PredictSpec)
        add_data_flags(parser, prepared_here=False)
        _add_output_flags(parser)
        parser.set_defaults(action=_predict)
    elif name == ANALYSE:
        add_flags(parser, "settings", SummarySpec)
        add_data_flags(parser)
        _add_output_flags(parser)
        add_flags(parser, "where to run", Running)
        parser.set_defaults(action=_analyse)
    else:
        _configure_study(parser, STUDIES[name])


def _configure_study(parser: argparse.ArgumentParser, study: type[Study[Any]]) -> None:
    add_flags(parser, "settings", study.spec_type)
    if "label" in study.spec_type.model_fields:
        add_data_flags(parser, optional=study.id in simulations())
    if study.id == "validate":
        add_new_cohort_flags(parser)
    output = _add_output_flags(parser)
    add_flags(parser, "where to run", Running)
    if study.id in ("train", "signature"):
        output.add_argument(
            "--model", dest="model_file", type=Path, metavar="FILE", help=f"default: {MODEL_FILE}, in --out if given"
        )
    elif study.id == "validate":
        output.add_argument("--model", dest="model_file", type=Path, metavar="FILE", help="also save the model")
    parser.set_defaults(action=partial(_run, study))


def _add_output_flags(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print all tables as JSON")
    group.add_argument("--out", type=Path, metavar="DIR", help="write the tables as CSV, and report.html")
    return group


def _run(study_type: type[Study[Any]], given: argparse.Namespace) -> None:
    spec = study_type.spec_type(**given_values(given, study_type.spec_type))
    where = Running(**given_values(given, Running))
    study = study_type(spec, *load_all(given))
    if given.out:
        given.out.mkdir(parents=True, exist_ok=True)  # fail now, not after an hour
    if isinstance(study, GeneSearch) and not where.scheduler:
        print(study.forecast(where.jobs), file=sys.stderr)
    result = _run_with_progress(where, study)
    if result.model_file and (given.model_file or given.out or study.id != "validate"):
        path = given.model_file or (given.out or Path()) / MODEL_FILE
        with replacing(path) as file:
            file.write(result.model_file)
        print(f"Saved the model as {path}.", file=sys.stderr)
    _show(result, given)


def _run_with_progress(where: Running, study: Study[Any]) -> Result:
    bar = study.title + " {percentage:3.0f}% {bar} {remaining} left"
    with tqdm(total=len(study.chunks), disable=None, leave=False, bar_format=bar, delay=0.3) as progress:
        return run(study, where.jobs, where.scheduler, on_part=lambda chunk, part: progress.update())


def _analyse(given: argparse.Namespace) -> None:
    spec, where = SummarySpec(**given_values(given, SummarySpec)), Running(**given_values(given, Running))
    _show(analyse(spec, load(given), partial(_run_with_progress, where)), given)


def _predict(given: argparse.Namespace) -> None:
    _show(predict(load_model(given.model), load(given), PredictSpec(**given_values(given, PredictSpec))), given)


def _show(result: Result, given: argparse.Namespace) -> None:
    if given.out:
        from microdash.figures.export import files_of

        for name, content in files_of(result):
            (path := given.out / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    if given.json:
        print(result.to_json())
        return
    if "answers" in result:
        body = "\n\n".join(f"{row.question}\n{row.answer}" for row in result["answers"].itertuples())
    else:
        name, columns = _PRINTED.get(result.kind, (next(iter(result)), ""))
        shown = result[name].head(_GENES_PRINTED) if result.kind == "genes" else result[name]
        body = as_text(shown.filter(regex=columns or ".")).to_string(index=False)
    text = "\n\n".join([f"{result.answer}\n{result.basis}".strip(), body, *(f"Note: {note}" for note in result.notes)])
    # Names from a file must not be able to steer the terminal.
    print("".join(character if character.isprintable() or character == "\n" else "?" for character in text))
