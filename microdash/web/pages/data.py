"""The Data page is the list of data sets, or one of four views of a single one."""

from microdash.web.page import Page
from microdash.web.pages.data_classes import SamplesAndClasses
from microdash.web.pages.data_list import DataList
from microdash.web.pages.data_overview import Overview
from microdash.web.pages.data_quality import QualityTab
from microdash.web.pages.data_recipe import RecipeSteps
from microdash.web.uploading import Importing
from microdash.web.visit import Visit
from microdash.workspace.folder import data_read_by
from microdash.workspace.runs import IMPORT

_VIEWS: dict[str, type[Page]] = {"quality": QualityTab, "classes": SamplesAndClasses, "recipe": RecipeSteps}


class DataPage(Page):
    path, title, section = "data", "Data", "Prepare"

    @classmethod
    def open(cls, visit: Visit) -> Page:
        importing = None
        if visit.run and visit.run.request.kind == IMPORT:
            # The state is asked for once, since the import may end at any moment.
            importing = Importing(visit.run, visit.workspace.runs.status(visit.run.id))
            if importing.status.state == "done":
                visit.become(data=data_read_by(visit.run), view="overview")
                return Overview(visit, None)
        if visit.text("view") == "overview":
            return Overview(visit, importing)
        return _VIEWS[visit.text("view")](visit) if visit.text("view") in _VIEWS else DataList(visit, importing)
