"""From the calls on all test sets to what a journal asks for."""

from typing import Any

import numpy as np
import pandas as pd

from microdash.core import metrics
from microdash.core.calibration import brier_losses, calibration_bins
from microdash.core.discrimination import RATES, Area, placements, roc_table
from microdash.core.resampling import Design

INPUTS = ("genes", "clinical", "both")
_BINS = 10
_RULES_OWN_LUCK = 1  # the one rule that is kept differs from the average one, by about DeLong's variance again


class Performance:
    def __init__(
        self,
        found: dict[str, np.ndarray],
        design: Design,
        classes: list[str],
        positive: int,
        prevalence: list[float] | None,
    ) -> None:
        """`found` holds the arrays of all splits, one below the other."""
        self.found, self.design, self.classes, self.positive = found, design, classes, positive
        self.samples = found["samples"]
        self.y, self.times = design.y[self.samples], np.bincount(self.samples, minlength=len(design.y))
        self.prevalence = np.array(prevalence or np.bincount(design.y) / len(design.y))
        weights = (design.weighed(self.times, self.times)[1] / self.times.clip(1))[self.samples]
        self.weights = weights / np.bincount(self.y, weights)[self.y] / len(classes)  # of each call; they sum to 1
        placed = found["placements"].swapaxes(0, 1)
        if np.isnan(placed).all(1).any():  # each left-out batch holds one class, so the splits must be pooled
            placed = np.array(
                [placements(np.log(own + 1e-300), self.y) for own in found["probabilities"].swapaxes(0, 1)]
            )
        self.areas = [Area.of(self._by_sample(own), design) for own in placed]

    def _by_sample(self, values: np.ndarray) -> np.ndarray:
        """The mean of each column over a sample's tests."""
        sums, times = (
            np.array([np.bincount(self.samples, column, len(self.times)) for column in own.T])
            for own in (np.nan_to_num(values), ~np.isnan(values))
        )
        return metrics.share(sums, times).T

    def tables(self, sizes: np.ndarray, methods: list[str]) -> dict[str, pd.DataFrame]:
        method, genes = self.found["choices"].T
        by_size = self.found["by_size"]
        tables = {
            "summary": pd.DataFrame([self._summary(place) for place in range(len(self.areas))]),
            "classes": pd.DataFrame(
                [{"class": name, **self._against_rest(0, k)} for k, name in enumerate(self.classes)]
            ),
            "sizes": pd.DataFrame(
                {
                    "genes": sizes[: by_size.shape[1]],
                    "auc": metrics.share(np.nansum(by_size, axis=0), (~np.isnan(by_size)).sum(0)),
                }
            ),
            "choices": pd.DataFrame(
                {"split": np.arange(len(method)) + 1, "method": np.array(methods, object)[method], "genes": genes}
            ),
            "roc": pd.concat(map(self._roc, range(len(self.areas))), ignore_index=True),
            "calibration": self._calibration(),
            "precision": self._precision(),
        }
        if len(self.areas) > 1:
            tables["gain"] = pd.DataFrame(
                [self.areas[2].gain_over(self.areas[1])], columns=["auc_gain", "gain_low", "gain_high"]
            )
        return tables

    def _summary(self, place: int) -> dict[str, Any]:
        calls, weights = self.found["calls"][:, place], self.weights
        share_learned = 1 - len(self.samples) / len(self.found["choices"]) / len(self.design.y)
        auc, low, high = self.areas[place].interval(self.design, metrics.OVERLAP + _RULES_OWN_LUCK, share_learned)
        return {
            "inputs": INPUTS[place],
            "auc": auc,
            "auc_low": low,
            "auc_high": high,
            "balanced_error": weights @ (calls != self.y),
            "brier": weights @ brier_losses(self.found["probabilities"][:, place], self.y),
            **self._against_rest(place, self.positive),
            "prevalence": self.prevalence[self.positive],
        }

    def _against_rest(self, place: int, k: int) -> dict[str, float]:
        is_called, is_own = self.found["calls"][:, place] == k, self.y == k
        weights = self.prevalence[self.y] * self.weights
        figures: dict[str, float] = {}
        for name, side, right in (("sensitivity", is_own, is_called), ("specificity", ~is_own, ~is_called)):
            own = (self.weights * np.bincount(self.y)[self.y])[side]
            rate = float(np.average(right[side], weights=own))
            units = metrics.independent_size(own, self.design.unit[self.samples[side]])
            figures |= dict(
                zip((name, f"{name}_low", f"{name}_high"), (rate, *metrics.wilson_interval(rate, units)), strict=True)
            )
        return figures | {
            "positive_predictive_value": float(metrics.share(weights @ (is_called & is_own), weights @ is_called)),
            "negative_predictive_value": float(metrics.share(weights @ (~is_called & ~is_own), weights @ ~is_called)),
        }

    def _roc(self, place: int) -> pd.DataFrame:
        said = self.found["probabilities"][:, place, self.positive]
        return pd.DataFrame(
            {
                "inputs": INPUTS[place],
                **roc_table(said, self.samples, self.y == self.positive, self.design, weights=self.weights),
            }
        )

    def _calibration(self) -> pd.DataFrame:
        said, groups = self.found["probabilities"][:, 0], self.design.unit[self.samples]
        return pd.DataFrame(calibration_bins(said, self.y, self.weights, groups, self.positive, _BINS))

    def _precision(self) -> pd.DataFrame:
        """At the prevalence, as the cut-off falls."""
        false, true = metrics.roc_curve(
            self.found["probabilities"][:, 0, self.positive], self.y == self.positive, self.weights
        )
        some = np.unique(np.searchsorted(true, RATES[1:] - 1e-9))
        hits, alarms = true[some] * self.prevalence[self.positive], false[some] * (1 - self.prevalence[self.positive])
        return pd.DataFrame({"recall": true[some], "precision": hits / (hits + alarms)})
