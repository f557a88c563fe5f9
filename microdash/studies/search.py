"""Which two or three genes separate two classes best? Every set is tried."""

import threading
import time
from dataclasses import replace
from math import comb
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.metrics import OVERLAP, balanced_error_of, effective_size, pooled_errors, wilson_interval
from microdash.core.pipeline import Pipeline, Plan, calls_on, trials
from microdash.core.randomness import generator
from microdash.core.search import Search, best_of, members, shares_of_work
from microdash.core.selection.steps import BestGenes, ListedGenes
from microdash.dataset import Dataset
from microdash.errors import InputError, counted, duration, listing
from microdash.labels import find_label, positive_class
from microdash.studies.framework.options import Rare
from microdash.studies.framework.resources import cores
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import DataSpec, Name
from microdash.studies.framework.study import MOST_CHUNKS, DataStudy, Part

_TRIPLE_CANDIDATES = 200
_SCORES = {"bresub": "bolstered resubstitution", "resub": "resubstitution"}


class SearchSpec(DataSpec):
    size: int = Field(2, ge=2, le=3, title="Genes in a set", description="2 for pairs, 3 for triples.")
    candidates: int | None = Field(
        None,
        ge=2,
        title="Candidate genes",
        description="The best on their own. Default: all for pairs, 200 for triples.",
    )
    positive: Name | None = Field(
        None, title="Class", description="The class to set apart. Default: the disease, or the smallest."
    )
    against: Name | None = Field(None, title="Against", description="Another class. Default: all the rest.")
    keep: Annotated[int, Rare] = Field(
        10, ge=1, le=1000, title="Sets to keep", description="How many of the best are listed."
    )
    score: Annotated[Literal["bresub", "resub"], Rare] = Field(
        "bresub", title="Score", description="LDA's bolstered (bresub) or plain (resub) resubstitution error."
    )
    splits: Annotated[int, Rare] = Field(
        10, ge=0, le=1000, title="Validation folds", description="The whole search is repeated in each. 0 skips this."
    )

    def memory(self, samples: int, genes: int, classes: int, threads: int) -> float:
        return super().memory(samples, genes, classes, threads) + 3 * 4 * 8.0 * samples * min(
            self.candidates or genes, genes
        )


class GeneSearch(DataStudy[SearchSpec]):
    id, title, position, spec_type = "search", "Gene search", 40, SearchSpec

    def __init__(self, spec: SearchSpec, *data: Dataset) -> None:
        super().__init__(spec, *data)
        if spec.splits == 1:
            raise InputError("Validation folds: must be 2 or more, or 0 to skip validation.")
        self.sides, self.rows, y = self._two_sides()
        self.allow_for_batches()
        self.samples = replace(self.samples, y=y)
        self.design = self.samples.design.on(self.rows)
        genes = len(self.cohort.gene_ids)
        self.candidates = min(spec.candidates or (genes if spec.size == 2 else _TRIPLE_CANDIDATES), genes)
        if self.candidates < spec.size:
            raise InputError(f"Sets of {spec.size} need at least {spec.size} candidate genes.")
        self.total, self.noun = comb(self.candidates, spec.size), "pair" if spec.size == 2 else "triple"

        self.tested = np.zeros((1, len(self.rows)), bool)  # the first search is on all samples
        if spec.splits:
            self.tested = np.vstack([self.tested, self.design.folds(spec.splits, generator(spec.seed, "folds"))])
        chunks = min(int(self.total * len(self.rows) ** 1.5 / 1e9) + 1, MOST_CHUNKS)
        self.shares = shares_of_work(self.candidates, spec.size, chunks)
        self.places = [self.add_chunks(self._scan, len(self.shares), 1, fold) for fold in range(len(self.tested))]
        self._searches: dict[int, tuple[Search, np.ndarray, float]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_searches": {}}

    def _two_sides(self) -> tuple[tuple[str, str], np.ndarray, np.ndarray]:
        """Their names, the rows that are on either, and for every row 1 if it is of the class to set apart."""
        classes, y = self.cohort.classes, self.cohort.y
        named = {name: find_label(name, classes) for name in (self.spec.positive, self.spec.against) if name}
        if unknown := [name for name, found in named.items() if found is None]:
            raise InputError(f"There is no class {listing(unknown)}. Choose from {listing(classes)}.")
        position = {name: classes.index(found or "") for name, found in named.items()}
        others = [position[self.spec.against]] if self.spec.against else []
        rest = {
            name: size for k, (name, size) in enumerate(zip(classes, self.cohort.sizes, strict=True)) if k not in others
        }
        positive = position[self.spec.positive] if self.spec.positive else classes.index(positive_class(rest))
        if others == [positive]:
            raise InputError("Choose two different classes.")
        others = others or [k for k in range(len(classes)) if k != positive]
        sides = (classes[others[0]] if len(others) == 1 else "the rest", classes[positive])
        return sides, np.flatnonzero(np.isin(y, [positive, *others])), (y == positive).astype(np.int64)

    def _lda_on(self, columns: np.ndarray) -> Pipeline:
        genes = ListedGenes(tuple(self.cohort.values.genes[columns].tolist()))
        return Pipeline((self.cohort.prepare, genes), CLASSIFIERS["flda"]())

    def _plan(self, fold: int) -> Plan:
        learned, tested = np.zeros((2, 1, len(self.samples.y)), bool)
        learned[0, self.rows], tested[0, self.rows] = ~self.tested[fold], self.tested[fold]
        return Plan(learned, tested, np.zeros((1, 1), int))

    def _search(self, fold: int) -> tuple[Search, np.ndarray, float]:
        """The fold's search, its candidate genes and its starting bound. The last few are kept for the next chunks."""
        with _building:
            if fold not in self._searches:
                learn = self.cohort.prepared(self.samples.learning_set(self.rows[~self.tested[fold]]))
                chosen = BestGenes(self.candidates).train(learn)
                learn, genes = learn.after(chosen, chosen.apply(learn.values)), chosen.columns
                search = Search(learn.x, learn.y, learn.moments(), bolstered=self.spec.score == "bresub")
                self._searches = dict(list(self._searches.items())[-1:])
                self._searches[fold] = search, genes, search.bound(self.spec.size, self._keep(fold))
            return self._searches[fold]

    def _keep(self, fold: int) -> int:
        return 1 if fold else self.spec.keep

    def _scan(self, fold: int, shares: range) -> Part:
        (search, genes, bound), size = self._search(fold), self.spec.size
        sets, skipped = search.run(size, self.shares[shares.start], self._keep(fold), bound)
        sets[:, -size:] = genes[members(sets, size)]
        return {"sets": sets, "skipped": np.array(skipped)}

    def forecast(self, jobs: int | None = None) -> str:
        """How long it will take, from timing a thin slice of it."""
        search, _, bound = self._search(0)
        size, start, tried = self.spec.size, time.perf_counter(), 0
        for middle in np.random.default_rng(0).permutation(
            min(self.candidates - 1, 50 if size == 3 else self.candidates)
        ):
            search.run(size, range(middle, middle + 1), self.spec.keep, bound)
            tried += (self.candidates - 1 - middle) * (middle if size == 3 else 1)
            if tried and time.perf_counter() - start > 0.03:
                break
        seconds = (time.perf_counter() - start) / max(tried, 1) * self.total * len(self.tested)
        seconds /= min(jobs if jobs and jobs > 0 else cores(), cores(), len(self.chunks))
        searches = f", {len(self.tested)} times with validation" if self.spec.splits else ""
        return f"{counted(self.total, self.noun)}{searches}: {duration(seconds)} on this computer."

    def finish(self, parts: list[Part]) -> Result:
        size = self.spec.size
        best = [
            best_of([part["sets"] for part in parts[place]], self._keep(fold)) for fold, place in enumerate(self.places)
        ]
        if not all(len(sets) for sets in best):
            raise InputError("Every set has a constant or repeated gene, so none can be scored.")
        skipped = sum(int(part["skipped"]) for part in parts[self.places[0]])
        if skipped:
            self.notes.append(f"{counted(skipped, 'set')} with a constant or repeated gene could not be scored.")
        search, candidates, _ = self._search(0)
        greedy = search.greedy(size)
        summary = {"sets_tried": self.total, "sets_skipped": skipped, "best_score": best[0][0, 0]}
        tables = self._describe(best[0], candidates)
        tables["greedy"] = pd.DataFrame(
            {
                "step": np.arange(len(greedy)) + 1,
                "gene": self.cohort.gene_ids[candidates[members(greedy, 1)[:, 0]]],
                "score": greedy[:, 0],
            }
        )
        names = " with ".join(tables["sets"].iloc[0][[f"gene_{i + 1}" for i in range(size)]])
        tried, task = counted(self.total, self.noun), f"{self.sides[1]} from {self.sides[0]}"
        answer = (
            f"Of {tried}, {names} has the best score for telling {task}. Validation was skipped, so there is no error "
            "to report, and noise alone would have a best too."
        )
        if self.spec.splits:
            tables["folds"], plain, balanced = self._validate(best[1:])
            if not self.design.weights.any():
                raise InputError(
                    f"No batch holds both {self.sides[1]} and {self.sides[0]}, so a search cannot tell them from it."
                )
            beats_guessing = wilson_interval(balanced, effective_size(self.design) / OVERLAP)[1] < 0.5
            beats_guessing &= not self.is_inseparable
            summary |= {"error": plain, "balanced_error": balanced, "beats_guessing": beats_guessing}
            figure = (
                f"a balanced error of {balanced:.1%} on samples that the search did not see (plain error {plain:.1%})"
            )
            answer = (
                f"Of {tried}, {names} best separates {task}. A {self.noun} found this way has {figure}."
                if beats_guessing
                else f"None of {tried} is shown to separate {task}. The best {self.noun} found this way has {figure}, "
                "which cannot be told from guessing."
            )
        return self.result(tables | {"summary": pd.DataFrame([summary])}, answer, self._methods())

    def _describe(self, sets: np.ndarray, candidates: np.ndarray) -> dict[str, pd.DataFrame]:
        """The sets and their genes' values. The class is called where intercept + weights · values > 0."""
        rank = {gene: place + 1 for place, gene in enumerate(candidates.tolist())}
        rows, points = [], []
        for number, (score, genes) in enumerate(
            zip(sets[:, 0], np.sort(members(sets, self.spec.size)), strict=True), 1
        ):
            trial = next(trials([self._lda_on(genes)], self.samples, self._plan(0)))
            weights, intercept = trial.fitted.rule.hyperplane() or (np.zeros(len(genes)), 0)
            row = {"set": number, **_numbered("gene", self.cohort.gene_ids[genes]), "score": score}
            row |= _numbered("rank", [rank[gene] for gene in genes]) | _numbered("weight", weights)
            rows.append(row | {"intercept": intercept} | _numbered("description", self.cohort.descriptions[genes]))
            points.append(trial.learn.x)
        samples = {
            "set": np.arange(len(sets)).repeat(len(self.rows)) + 1,
            "sample": np.tile(np.array(self.cohort.ids, object)[self.rows], len(sets)),
            "class": np.tile(np.array(self.cohort.classes, object)[self.cohort.y[self.rows]], len(sets)),
        }
        return {"sets": pd.DataFrame(rows), "points": pd.DataFrame(samples | _numbered("value", np.vstack(points).T))}

    def _validate(self, winners: list[np.ndarray]) -> tuple[pd.DataFrame, float, float]:
        y, calls, rows = self.samples.y[self.rows], np.full(self.tested[1:].shape, -1), []
        for fold, sets in enumerate(winners, 1):
            genes, test = np.sort(members(sets[0], self.spec.size)), self.tested[fold]
            calls[fold - 1] = calls_on([self._lda_on(genes)], self.samples, self._plan(fold))[0, 0, self.rows]
            mistakes = {"tested": int(test.sum()), "wrong": int((calls[fold - 1] != y)[test].sum())}
            rows.append(
                {"fold": fold, **_numbered("gene", self.cohort.gene_ids[genes]), "score": sets[0, 0], **mistakes}
            )
        return pd.DataFrame(rows), pooled_errors(calls, y)[0], balanced_error_of(calls, self.design)

    def _methods(self) -> str:
        among = "all" if self.candidates == len(self.cohort.gene_ids) else "the best (by BSS/WSS)"
        text = (
            f"Every {self.noun} among {among} {self.candidates:,} genes was scored by the {_SCORES[self.spec.score]} "
            f"error of linear discriminant analysis for {self.sides[1]} against {self.sides[0]} (Braga-Neto 2006)."
        )
        if self.spec.splits:
            text += (
                f" The error was estimated by {len(self.tested) - 1}-fold stratified cross-validation (seed "
                f"{self.spec.seed}), repeating the choice of candidates and the whole search in each learning set."
            )
        return text


_building = threading.Lock()


def _numbered(name: str, values: Any) -> dict[str, Any]:
    return {f"{name}_{number}": value for number, value in enumerate(values, 1)}
