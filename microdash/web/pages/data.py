"""The Data page is the list of data sets, or one of three views of a single one."""

from microdash.web.page import Page
from microdash.web.pages.data_classes import SamplesAndClasses
from microdash.web.pages.data_list import DataList
from microdash.web.pages.data_overview import Overview
from microdash.web.pages.data_recipe import RecipeSteps
from microdash.web.visit import Visit

_VIEWS: dict[str, type[Page]] = {"overview": Overview, "classes": SamplesAndClasses, "recipe": RecipeSteps}


class DataPage(Page):
    path, title, section = "data", "Data", "Prepare"

    @classmethod
    def open(cls, visit: Visit) -> Page:
        if (
            visit.run
            and visit.workspace.datasets.find(visit.run.id)
            and not visit.workspace.runs.is_wanted(visit.run.id)
        ):
            visit.become(data=visit.run.id, view="overview")  # a finished import opens its preview
        return _VIEWS.get(visit.text("view"), DataList)(visit)
