"""When is resubstitution good enough? Figure 9 of Braga-Neto."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.populations import zipf
from microdash.core.randomness import seeds
from microdash.dataset import Dataset
from microdash.errors import InputError
from microdash.studies.framework.options import Several
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import Spec
from microdash.studies.framework.study import Part, joined
from microdash.studies.simulations.base import Simulation

_TITLES = {
    "resub": "Resubstitution",
    "loo": "Leave-one-out",
    "cv4": "4-fold cross-validation",
    "cv4r": "Repeated 4-fold",
    "b632": ".632 bootstrap",
    "bbc": "Bias-corrected bootstrap",
}


class DiscreteSpec(Spec):
    samples: Annotated[tuple[Annotated[int, Field(ge=8, le=200)], ...], Several] = Field(
        (20, 40, 60), min_length=1, max_length=6, title="Sample sizes"
    )
    bins: Annotated[tuple[Annotated[int, Field(ge=2, le=64)], ...], Several] = Field(
        (4, 6, 8, 10, 12, 14, 16), min_length=1, title="Numbers of bins"
    )
    expected_error: float = Field(
        0.2, gt=0, lt=0.5, title="Expected error", description="The power law is tuned to this."
    )
    replicates: int = Field(5000, ge=10, le=1_000_000, title="Data sets a point", description="The paper has 20,000.")


class Discrete(Simulation[DiscreteSpec]):
    id, title, position, spec_type = "discrete", "Resubstitution and bins", 150, DiscreteSpec
    shows = "For how simple a rule is plain resubstitution as accurate as estimators that cost hundreds of fits?"
    gains_from_threads = True

    def __init__(self, spec: DiscreteSpec, *data: Dataset) -> None:
        super().__init__(spec)
        try:
            self.alphas = {
                (n, b): zipf.solve_alpha(b, n, spec.expected_error) for n in spec.samples for b in sorted(spec.bins)
            }
        except ValueError:
            raise InputError(
                "No power law gives that expected error with so few samples. Ask for a larger one."
            ) from None
        self.places = {
            point: self.add_chunks(self._simulate, spec.replicates, 1e-7 * point[0], point) for point in self.alphas
        }

    def _simulate(self, point: tuple[int, int], replicates: range) -> Part:
        (samples, bins), seed = point, seeds(self.spec.seed, f"{point} {replicates.start}", 1)[0]
        deviations = zipf.simulated_deviations(
            zipf.joint_probabilities(bins, self.alphas[point]), samples, len(replicates), seed
        )
        return {"squares": (deviations**2).sum(0, keepdims=True)}

    def finish(self, parts: list[Part]) -> Result:
        rows = []
        wins: dict[int, list[str]] = {samples: [] for samples in self.spec.samples}
        for (samples, bins), alpha in self.alphas.items():
            simulated = np.sqrt(joined(parts[self.places[samples, bins]], "squares").sum(0) / self.spec.replicates)
            exact = zipf.exact_rms(zipf.joint_probabilities(bins, alpha), samples)
            rms = exact | dict(zip(zipf.SIMULATED, simulated, strict=True))
            rows += [(samples, bins, alpha, id, _TITLES[id], value, id in exact) for id, value in rms.items()]
            if rms["resub"] < rms["loo"]:
                wins[samples].append(str(bins))
        summary = pd.DataFrame(rows, columns=["samples", "bins", "alpha", "estimator", "title", "rms", "exact"])
        ranges = "; ".join(
            f"{'at ' + ', '.join(b) + ' bins' if b else 'nowhere'} with {n} samples" for n, b in wins.items()
        )
        methods = (
            "The histogram rule was applied to a Zipf model, mirrored for the second class, whose exponent gave an "
            f"expected error of {self.spec.expected_error:g} at each point. RMS is exact for resubstitution and "
            f"leave-one-out, and from {self.spec.replicates:,} data sets for the other estimators."
        )
        return self.result({"summary": summary}, f"Resubstitution beats leave-one-out {ranges}.", methods)
