"""Which samples were measured poorly, with one click to exclude them."""

import json
from typing import Any

from microdash.errors import counted
from microdash.figures import quality
from microdash.studies.quality import QualitySpec
from microdash.web import controls, progress
from microdash.web.pages.data_set import DataSetPage
from microdash.web.rendering import row


class QualityTab(DataSetPage):
    def blocks(self) -> list[Any]:
        visit, workspace = self.visit, self.visit.workspace
        spec = QualitySpec(label=visit.label).model_dump(mode="json")
        run = workspace.ensure("quality", spec, (visit.chosen, visit.data.setup))
        if (status := workspace.runs.status(run)).state != "done":
            return ["Are the data sound?", *progress.unfinished(visit, run, status, "Checking each sample")]
        result = workspace.results.shown(run)
        poor, excluded = result["samples"].query("outlier")["sample"].tolist(), visit.data.setup.exclude
        tools = [controls.button(f"Exclude {counted(len(poor), 'outlier')}", "exclude", json.dumps(poor))] * bool(poor)
        tools += [controls.link("Review the exclusions", visit.to("data", view="classes"), "button")] * bool(excluded)
        tools.append(controls.link("Download report", visit.address(f"report/{run}"), "button", download=""))
        return [result.answer, row(*tools), *quality.VIEWS[0].blocks(result, visit.focus)]

    def on_exclude(self, samples: str) -> str:
        self.visit.workspace.datasets.edit(
            self.visit.chosen.id, lambda setup: {"exclude": list(dict.fromkeys([*setup.exclude, *json.loads(samples)]))}
        )
        return self.visit.to("data", view="quality")
