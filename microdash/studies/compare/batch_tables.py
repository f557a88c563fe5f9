"""A comparison, batch by batch; and the samples before and after adjustment."""

import numpy as np
import pandas as pd

from microdash.core import metrics
from microdash.core.prepare.combat import AdjustBatches
from microdash.core.similarity import principal_components
from microdash.studies.cohort.batches import batches_in
from microdash.studies.cohort.samples import Cohort
from microdash.studies.compare.standings import Standings


def batch_tables(
    cohort: Cohort, standings: Standings, left_out: str | None, adjusted: str | None, step: AdjustBatches | None
) -> dict[str, pd.DataFrame]:
    tables = {"batches": _errors(cohort, standings, column)} if (column := left_out or adjusted) else {}
    return tables | ({"components": _components(cohort, adjusted, step)} if adjusted and step else {})


def _errors(cohort: Cohort, standings: Standings, column: str) -> pd.DataFrame:
    factor, tables = batches_in(cohort, column), []
    for level, name in enumerate(factor.levels):
        own = factor.codes == level
        errors = metrics.balanced_error(standings.mistakes * own, standings.times * own, cohort.y)
        about = {"batch": name, "samples": own.sum(), "classes": len(set(cohort.y[own].tolist()))}
        tables.append(pd.DataFrame(about | standings.names(slice(None)) | {"balanced_error": errors}))
    return pd.concat(tables, ignore_index=True)


def _components(cohort: Cohort, column: str, step: AdjustBatches) -> pd.DataFrame:
    """Adjusted on all samples: to look at, not to score."""
    factor = batches_in(cohort, column)
    samples = {"sample": cohort.ids, "class": np.array(cohort.classes, object)[cohort.y]}
    samples["batch"] = np.array([*factor.levels, "not given"], object)[factor.codes]
    stages = {"before": cohort.values, "after": step.train(cohort.learning_set()).apply(cohort.values)}
    tables = []
    for stage, values in stages.items():
        places, shares = principal_components(values, 2)
        first, second = places.T
        tables.append(
            pd.DataFrame(
                {
                    "stage": stage,
                    **samples,
                    "first": first,
                    "second": second,
                    "first_share": shares[0],
                    "second_share": shares[1],
                }
            )
        )
    return pd.concat(tables, ignore_index=True)
