"""Propose which annotation columns hold the class, the patient and the batch."""

import re
from collections import Counter

from microdash.dataset import Dataset
from microdash.limits import MAX_CLASSES

CLASS_IN_IDS, PATIENT_IN_IDS = "class in the ids", "patient in the ids"
_CLASS = ("class", "label", "diagnosis", "condition", "outcome", "disease", "status", "subtype", "phenotype", "group")
_PATIENT = {
    "patient",
    "subject",
    "donor",
    "individual",
    "participant",
    "mouse",
    "animal",
    "pair",
    "case",
    "person",
    "pt",
}
_ID = {"id", "no", "nr", "number", "code", "barcode", "name", "identifier", "uuid", "submitter"}
_BATCH = {"batch", "source", "site", "center", "centre", "hospital", "lab", "laboratory", "institution", "plate", "run"}
_BATCH |= {"lane", "flowcell", "chip", "slide", "date", "operator", "platform", "instrument", "cohort", "study", "lot"}
_BATCH |= {"scanner", "sequencer", "machine", "kit", "technician", "scandate", "rundate", "cartridge"}
# What happened to the patient, and when, is no batch.
_COURSE = {"birth", "dob", "death", "died", "follow", "followup", "fu", "last", "contact", "diagnosis", "dx", "onset"}
_COURSE |= {"relapse", "recurrence", "progression", "metastasis", "event", "censor", "censored", "censoring"}
_COURSE |= {"survival", "os", "pfs", "dfs", "rfs", "discharge", "response", "stage", "grade", "update"}
_KIND = {"label", "class", "type", "subtype", "name", "tissue", "tumor", "tumour", "primary", "cell", "histology"}
_NOT_BATCH = _COURSE | _KIND
_RARELY_THE_CLASS = {"sex", "gender", "race", "ethnicity", "split", "set", "replicate"}


def _words(name: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-z]{4})(?=id$)", " ", name)
    return set(re.findall("[a-z]+", spaced.lower()))


def category_sizes(data: Dataset, column: str) -> dict[str, int]:
    return {name: size for name, size in sorted(Counter(data.column(column)).items()) if name}


def class_columns(data: Dataset) -> list[str]:
    """Columns that could be a class label, the likeliest first."""

    def unlikeliness(column: str) -> tuple[bool, int]:
        words = _words(column)
        hint = next((place for place, word in enumerate(_CLASS) if word in words), len(_CLASS))
        return bool(words & (_PATIENT | _BATCH | _RARELY_THE_CLASS)) and hint == len(_CLASS), hint

    suitable = []
    for column in data.samples:
        sizes = category_sizes(data, column)
        if 2 <= len(sizes) <= min(MAX_CLASSES, sum(sizes.values()) / 2):
            suitable.append(column)
    return sorted(suitable, key=unlikeliness)


def patient_column(data: Dataset) -> str | None:
    """A column named like a patient id and nothing more, in which some values repeat."""
    for column in data.samples:
        if _words(column) & _PATIENT and _words(column) <= _PATIENT | _ID:
            sizes = category_sizes(data, column)
            if len(sizes) >= 3 and max(sizes.values()) > 1:
                return column
    return None


def batch_columns(data: Dataset) -> tuple[str, ...]:
    if data.setup.batches is not None:
        return data.setup.batches
    named = [column for column in data.samples if _words(column) & _BATCH and not _words(column) & _NOT_BATCH]
    return tuple(column for column in named if len(category_sizes(data, column)) > 1)


def describes_the_patient(column: str) -> bool:
    """Whether its name says that it is a label or an outcome, which may well follow the class."""
    return bool(_words(column) & {*_CLASS, *_NOT_BATCH}) and not _words(column) & (_BATCH - {"date", "source", "site"})


def with_proposals(data: Dataset) -> Dataset:
    patient = patient_column(data)
    label = next((column for column in class_columns(data) if column != patient), None)
    return data.with_setup(label=label, groups=patient, batches=batch_columns(data))
