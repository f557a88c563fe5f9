"""Error estimators side by side."""

from microdash.web.study_page import StudyPage


class EstimatorsPage(StudyPage):
    path, title, section, kind = "estimators", "Error estimators", "Go further", "estimate"
    invitation = (
        "How much does the error depend on the way it is estimated? See cross-validation, the bootstrap and "
        "bolstering side by side."
    )
    doing = "Estimating the error"
