"""Two pages on one comparison: by classifier, and by sample."""

from typing import Any

import pandas as pd

from microdash.figures import comparison, samples
from microdash.figures.blocks import Table, View
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import TrainingSpec
from microdash.studies.prediction.train import TrainSpec
from microdash.web import controls
from microdash.web.rendering import row
from microdash.web.study_page import StudyPage
from microdash.workspace.runs import Run


class ComparePage(StudyPage):
    path, title, section, kind = "compare", "Compare", "Evaluate", "compare"
    invitation = (
        "Which classifier makes the fewest mistakes on samples it has not seen? Genes are chosen again in every split."
    )
    doing = "Comparing classifiers"

    def views(self, result: Result) -> list[View]:
        return comparison.views(result)

    def tools(self, run: Run, result: Result) -> list[Any]:
        # A model cannot be adjusted for the batch of a sample that is yet to come.
        is_plain = not result["summary"].query("winner").iloc[0].get("adjusted")
        return [*[controls.button("Train the winner", "train_winner", run.id)] * is_plain, *super().tools(run, result)]

    def on_train_winner(self, id: str) -> str:
        """With the settings that it won with, on the data set as it is set up now."""
        visit, runs = self.visit, self.visit.workspace.runs
        compared, best = runs.get(id).request.spec, runs.result(id)["summary"].query("winner").iloc[0]
        settings = {name: value for name, value in compared.items() if name in TrainingSpec.model_fields}
        settings |= {"classifier": best["classifier"], "genes": int(best["genes"]) or 50}
        settings |= {"selection": best["selection"]} if best["selection"] in compared["selection"] else {}
        spec = TrainSpec(**settings | ({"d": best["d"]} if best["d"] else {}))
        source = visit.chosen, visit.chosen.setup.changed(label=spec.label)
        return visit.to("predict", run=visit.workspace.submit("train", spec.model_dump(mode="json"), source))


class SamplesPage(ComparePage):
    path, title = "samples", "Samples"
    invitation = "Which samples are hard to call, or possibly mislabelled? Run a comparison to see each sample's votes."
    run_label = "Run a comparison"

    def panel(self) -> list[Any]:
        return []

    def views(self, result: Result) -> list[View]:
        return samples.VIEWS

    def answer(self, result: Result) -> str:
        return samples.answer(result)

    def notes(self, result: Result) -> list[str]:
        return ["Click a sample, in a figure or a table, to see what it was called and by whom."]

    def blocks(self, result: Result, view: View) -> list[Any]:
        sample, blocks = self.visit.text("sample"), super().blocks(result, view)
        if sample not in result["hardest"]["sample"].to_numpy():
            return blocks
        annotation = self.visit.data.samples.reindex([sample], fill_value="").iloc[0]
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
