"""Bring the contents of an older file up to the current format, so that nothing else needs to know of older ones.

A migration changes JSON and arrays in place, and uses no class of today.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

Facts = dict[str, Any]
Arrays = dict[str, np.ndarray]

_KINDS_FROM_1 = {
    "Model": "model",
    "Fitted": "pipeline",
    "Preparation": "preparation",
    "Familiarity": "familiarity",
    "ValueRange": "value range",
    "OnlyClass": "only class",
    "LinearRule": "linear",
    "DiagonalQuadraticRule": "diagonal quadratic",
    "QuadraticRule": "quadratic",
    "GeneVoteRule": "gene vote",
    "HistogramRule": "histogram",
    "NeighbourRule": "neighbours",
    "NetworkRule": "network",
    "TreeRule": "tree",
    "ForestRule": "forest",
}


def _name_kinds(entry: Facts) -> None:
    """Format 1 named each part after its class. A user's own rule still does."""
    if "type" in entry:
        name = entry.pop("type")
        entry["kind"] = _KINDS_FROM_1.get(name, name)
        for part in entry["fields"].values():
            _name_kinds(part)


def _drop_idle_steps(recipe: Facts) -> None:
    """Format 1 kept settings that had no effect on the recipe's scale."""
    if recipe.get("scale") != "counts":
        recipe.pop("min_count", None)
    if recipe.get("scale", "logs") == "logs":
        recipe.pop("offset", None)


def _model_from_1(facts: Facts, arrays: Arrays) -> None:
    """Preparation, its donors, the chosen genes and the rule lay side by side, and become one pipeline."""
    _name_kinds(facts)
    model = facts["fields"]
    model["pipeline"], preparation = model.pop("fitted"), model.pop("preparation")
    pipeline, prepared = model["pipeline"]["fields"], preparation["fields"]
    columns = pipeline["genes"]
    prepared |= {"account": {"plain": []}, "donees": columns, "donors": model.pop("donors")}
    _drop_idle_steps(recipe := prepared["recipe"]["recipe"])
    if recipe["scale"] == "counts":
        recipe |= {"normalise": "total", "equalise": False}
        prepared["unit"] = {"plain": 1e6}
    chosen = {"kind": "genes", "fields": {"columns": columns, "stage": pipeline.pop("view")}}
    arrays["genes"] = arrays[prepared["kept"]["array"]][arrays[columns["array"]]]
    pipeline |= {"transforms": {"parts": [preparation, chosen]}, "genes": {"array": "genes"}}
    model["threshold"] = {"plain": 0.6}
    arrays["none"], none = np.empty(0, np.int64), {"array": "none"}
    # Over one or two genes, new samples have the same values by chance.
    known = {"fingerprints": model.pop("fingerprints") if len(model["gene_ids"]["plain"]) > 2 else none}
    model.pop("fingerprints", None)
    unknown = dict.fromkeys(("ids", "sketches", "patients"), none) | {"within_bits": {"plain": -1}}
    model["roster"] = {"kind": "roster", "fields": known | unknown | {"patient_column": {"plain": None}}}
    if pipeline["rule"]["kind"] == "neighbours":
        arrays["ones"] = np.ones(pipeline["rule"]["fields"]["classes"]["plain"])
        pipeline["rule"]["fields"]["class_weights"] = {"array": "ones"}
    if pipeline["rule"]["kind"] in ("tree", "forest"):
        arrays["origin"] = np.zeros(len(arrays["genes"]))
        pipeline["rule"]["fields"]["origin"] = {"array": "origin"}


def _result_from_1(facts: Facts, arrays: Arrays) -> None:
    """A comparison listed the genes of its first method only, and had no column that names a sweep's lines."""
    tables = facts["tables"]
    _current_setup(facts["data"].get("setup", {}))
    if facts["kind"] == "verdict":  # whose columns had no role
        own = {column["name"]: arrays[column["array"]] for column in tables["columns"]}
        arrays["role"] = np.select([own["flagged"], own["batch"], own["nested"]], [1, 2, 3], 0)
        roles = ["", "confounded", "batch", "label"]
        tables["columns"].append({"name": "role", "array": "role", "text": roles, "categorical": False})
    if facts["kind"] == "compare":
        rows = len(arrays[tables["genes"][0]["array"]])
        names = [column for column in tables["summary"] if column["name"] in ("classifier", "method")]
        for column in names:
            arrays[f"first {column['name']}"] = arrays[column["array"]][:1].repeat(rows)
        tables["genes_by_method"] = [column | {"array": f"first {column['name']}"} for column in names]
        tables["genes_by_method"] += tables["genes"]
        titles = names[1]
        series, codes = np.unique(
            [re.sub(r", [\d,]+ genes?", "", text) for text in titles["text"]], return_inverse=True
        )
        arrays["series"] = codes[arrays[titles["array"]]]
        tables["summary"].append(titles | {"name": "series", "array": "series", "text": series.tolist()})


def _current_setup(setup: Facts) -> Facts:
    _drop_idle_steps(setup.get("recipe") or {})
    return setup


def current_entry(entry: Facts) -> Facts:
    """Of a data set."""
    _current_setup(entry["setup"])
    return {name: value for name, value in entry.items() if name != "edited"}


def current_request(request: Facts) -> Facts:
    """In format 1, training with a second data set to call took the place of a validation."""
    for source in request["inputs"]:
        _current_setup(source["setup"])
    is_validation = request["kind"] == "train" and len(request["inputs"]) == 2
    return request | {"kind": "validate"} if is_validation else request


# By kind of file and the format that it comes from. The kinds that are not listed did not change.
MIGRATIONS: dict[tuple[str, int], Callable[[Facts, Arrays], None]] = {
    ("model", 1): _model_from_1,
    ("result", 1): _result_from_1,
}
