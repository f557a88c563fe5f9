"""The pages, in the order of the side bar."""

from microdash.web.page import Page
from microdash.web.pages.compare import ComparePage, SamplesPage
from microdash.web.pages.correlations import CorrelationsPage
from microdash.web.pages.data import DataPage
from microdash.web.pages.estimators import EstimatorsPage
from microdash.web.pages.genes import GenesPage
from microdash.web.pages.pairs import PairsPage
from microdash.web.pages.predict import PredictPage
from microdash.web.pages.runs import RunsPage
from microdash.web.pages.signature import SignaturePage
from microdash.web.pages.simulations import SimulationsPage
from microdash.web.pages.summary import SummaryPage
from microdash.web.pages.verdict import VerdictPage

_ORDER = (SummaryPage, DataPage, CorrelationsPage, GenesPage, ComparePage, SamplesPage, VerdictPage)
PAGES: dict[str, type[Page]] = {
    page.path: page
    for page in (*_ORDER, SignaturePage, PredictPage, PairsPage, EstimatorsPage, SimulationsPage, RunsPage)
}
