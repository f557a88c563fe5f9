"""The Data page has two faces: the list of data sets, and one data set's import preview and setup."""

from microdash.web.page import Page
from microdash.web.pages.data_list import DataList
from microdash.web.pages.data_set import DataSet
from microdash.web.visit import Visit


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
        return DataSet(visit) if visit.text("view") else DataList(visit)
