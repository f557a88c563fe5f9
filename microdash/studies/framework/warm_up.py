"""Compile every kernel, or load it from disk, by running a tiny study of each kind."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.kernels.compiling import CACHE_FOLDER
from microdash.core.selection import CRITERIA
from microdash.dataset import Dataset
from microdash.studies.framework.running import run
from microdash.studies.framework.study import STUDIES

_MARK = CACHE_FOLDER / "complete"


def is_compiled() -> bool:
    return _MARK.exists()


def warm_up() -> None:
    values = np.random.default_rng(0).normal(size=(12, 80))
    values[0, 0] = np.nan
    data = Dataset(pd.DataFrame(values), pd.DataFrame({"class": list("ab" * 6), "plate": list("ppqq" * 3)}))
    suitable = [criterion.id for criterion in CRITERIA.values() if 2 in criterion.classes]
    tiny = {"label": "class", "splits": 2}
    studies: list[tuple[str, dict[str, Any]]] = [
        ("compare", tiny | {"genes": 4, "classifiers": list(CLASSIFIERS), "selection": suitable}),
        ("compare", tiny | {"classifiers": "dlda", "adjust": "plate"}),
        ("verdict", tiny | {"classifiers": "dlda", "permutations": 19}),
        ("search", tiny | {"splits": 0}),
        ("signature", tiny | {"splits": 10, "max_genes": 3}),
        ("train", {"label": "class"}),
        ("discrete", {"samples": 20, "bins": 4, "replicates": 10}),
    ]
    for kind, settings in studies:
        run(STUDIES[kind](STUDIES[kind].spec_type(**settings), data), jobs=1)
    with suppress(OSError):
        _MARK.touch()
