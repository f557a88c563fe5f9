"""Two pages on one comparison: by classifier, and by sample."""

from typing import Any

import pandas as pd

from microdash.figures import comparison, samples
from microdash.figures.blocks import Table, View
from microdash.studies.framework.result import Result
from microdash.web import controls
from microdash.web.rendering import row
from microdash.web.study_page import StudyPage


class ComparePage(StudyPage):
    path, title, section, kind = "compare", "Compare", "Evaluate", "compare"
    invitation = (
        "Which classifier makes the fewest mistakes on samples it has not seen? Genes are chosen again in every split."
    )
    doing = "Comparing classifiers"

    def views(self) -> list[View]:
        return comparison.VIEWS


class SamplesPage(ComparePage):
    path, title = "samples", "Samples"
    invitation = "Which samples are hard to call, or possibly mislabelled? Run a comparison to see each sample's votes."
    run_label = "Run a comparison"

    def panel(self) -> list[Any]:
        return []

    def views(self) -> list[View]:
        return samples.VIEWS

    def answer(self, result: Result) -> str:
        return samples.answer(result)

    def notes(self, result: Result) -> list[str]:
        return ["Click a sample, in a figure or a table, to see what it was called and by whom."]

    def blocks(self, result: Result, view: View) -> list[Any]:
        sample, blocks = self.visit.text("sample"), super().blocks(result, view)
        if sample not in result["hardest"]["sample"].to_numpy():
            return blocks
        annotation = self.visit.data.samples.loc[sample]
        table = Table(
            "annotation",
            f"Annotation of {sample}",
            pd.DataFrame({f":{name}": [value] for name, value in annotation.items()}),
        )
        close = row(
            controls.link(
                f"Close sample {sample}",
                self.visit.here(sample=None),
                "button",
                id="picked",
                **controls.marks(data_scope="body"),
            )
        )
        return [*blocks[:-1], close, *samples.one_sample(result, sample), table, blocks[-1]]
