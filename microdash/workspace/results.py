"""Stored results as users see them, and the runs that rest on the results of others."""

from contextlib import suppress
from dataclasses import replace

from microdash.errors import InputError
from microdash.studies.framework.commands import without_files
from microdash.studies.framework.result import ANALYSE, Result
from microdash.workspace.datasets import Datasets
from microdash.workspace.files import NotFound
from microdash.workspace.runs import Input, Run, Runs


class Results:
    """Its studies are imported where they are used, since the import track never needs the numerical libraries."""

    def __init__(self, runs: Runs, datasets: Datasets) -> None:
        self.runs, self.datasets = runs, datasets

    def name_of(self, source: Input) -> str:
        """As the data set is called now."""
        return entry.name if (entry := self.datasets.find(source.data)) else source.name

    def shown(self, id: str, to_share: bool = False) -> Result:
        """Under its data sets' present names. A file may be named after a patient: sharing or renaming hides that."""
        result, run = self.runs.result(id), self.runs.get(id)
        if result.kind == ANALYSE:
            from microdash.studies.summary.parts import NEEDED_PARTS, with_parts

            result = with_parts(result, self.finished_parts(run))
            if set(NEEDED_PARTS) - set(result.parts):
                raise NotFound("A run that this summary rests on is deleted or damaged.")
        names, data = [self.name_of(source) for source in run.request.inputs], dict(result.data)
        data |= {key: names[place] for key, place in (("name", 0), ("called", -1)) if key in data and names}
        entries = filter(None, (self.datasets.find(source.data) for source in run.request.inputs))
        hides = any((to_share or entry.renamed) and not entry.is_example for entry in entries)
        return replace(result, data=data, command=without_files(result.command) if hides else result.command)

    def finished_parts(self, summary: Run) -> dict[str, Result]:
        parts = summary.request.spec["parts"].items()
        return {kind: self.shown(id) for kind, id in parts if self.runs.is_done(id)}

    def sources_of(self, run: Run) -> list[str]:
        """The runs whose results it uses, if they exist: a summary's parts, or the comparison that a verdict holds."""
        request = run.request
        if request.kind == "verdict":
            from microdash.studies.verdict.study import VerdictSpec

            with suppress(InputError):  # which the run itself will report
                if spec := VerdictSpec(**request.spec).comparison():
                    return [request.changed(kind="compare", spec=spec.model_dump(mode="json")).id]
        return list(request.spec.get("parts", {}).values())

    def are_awaited_by(self, id: str) -> bool:
        return (run := self.runs.find(id)) is not None and any(map(self.runs.is_wanted, self.sources_of(run)))
