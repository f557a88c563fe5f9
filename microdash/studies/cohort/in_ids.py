"""Classes and patients that show only in the samples' ids, as in N1 and T1."""

import re
from collections import Counter

import numpy as np

from microdash.dataset import Dataset
from microdash.errors import listing, numbered
from microdash.io.joining.ids import TCGA
from microdash.limits import MIN_CLASS_SIZE
from microdash.studies.cohort.columns import CLASS_IN_IDS, PATIENT_IN_IDS, class_columns, patient_column

_TCGA_TISSUES = {"0": "tumour", "1": "normal", "2": "control"}  # by the first digit of a barcode's sample type


def with_columns_from_ids(data: Dataset) -> Dataset:
    """Where the annotation has no such columns. Equal numbers need not mean one patient, so that takes evidence."""
    ids, notes = data.samples.index.tolist(), []
    has_classes, has_patients = bool(class_columns(data)), bool(patient_column(data))
    added: dict[str, list[str]] = {}
    if all(barcodes := [TCGA.fullmatch(id) for id in ids]):
        patients, tissues = zip(*((own[1].upper(), (own[2] or " ")[0]) for own in barcodes if own), strict=True)
        added |= {"patient barcode": list(patients)} if not has_patients and len(set(patients)) < len(ids) else {}
        added |= (
            {"tissue in the barcode": [_TCGA_TISSUES.get(own, "") for own in tissues]} if len(set(tissues)) > 1 else {}
        )
    else:
        classes, numbers = _classes_and_patients(ids)
        if classes and not has_classes:
            added[CLASS_IN_IDS] = classes
            notes.append(f"The classes {listing(sorted(set(classes)))} were taken from the samples' ids.")
        if (
            numbers
            and has_classes
            and _are_replicates(numbers, data.column(class_columns(data)[0]))
            and not has_patients
        ):
            added[numbered([*data.samples, "patient id"])[-1]] = numbers
            notes.append(
                "Samples with the same number in their ids always have one class, so they count as one patient."
            )
        elif numbers and not has_patients:
            added[PATIENT_IN_IDS] = numbers
            commonest = Counter(numbers).most_common(1)[0][0]
            alike = [id for id, own in zip(ids, numbers, strict=True) if own == commonest]
            notes.append(f"If {listing(alike, 3)} are of one patient, make '{PATIENT_IN_IDS}' the patient column.")
    return data.annotated(added, notes) if added else data


def _are_replicates(numbers: list[str], classes: np.ndarray) -> bool:
    """By chance, some number would have two classes."""
    pairs = {(number, name) for number, name in zip(numbers, classes, strict=True) if name}
    sizes = Counter(name for _, name in pairs)
    return len(pairs) == len(dict(pairs)) and min(sizes.values()) >= MIN_CLASS_SIZE


def _classes_and_patients(ids: list[str]) -> tuple[list[str], list[str]]:
    """Empty where the ids show none."""
    words = [re.findall(r"[^\W\d_]+|\d+", id) for id in ids]
    # A class may take several words, as in "wild type 3", so all that are no numbers make it.
    kinds = [[word for word in own if not word.isdecimal()] for own in words]
    shared = set(kinds[0]).intersection(*kinds)
    classes = [" ".join(word for word in own if word not in shared) for own in kinds]
    sizes = Counter(classes)
    digits = [[word.lstrip("0") or "0" for word in own if word.isdecimal()] for own in words]
    if len(sizes) == 1 and min(map(len, digits)) > 1:  # as in P1_1 and P1_2, where the last number counts repeats
        digits = [own[:-1] for own in digits]
    elif len(sizes) < 2 or min(sizes.values()) < MIN_CLASS_SIZE:
        return [], []
    numbers = list(map("-".join, digits))
    are_shared = "" not in numbers and MIN_CLASS_SIZE <= len(set(numbers)) <= 0.75 * len(ids)
    return classes * (len(sizes) > 1 and "" not in sizes), numbers * are_shared
