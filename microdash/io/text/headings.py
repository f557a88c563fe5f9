"""What the usual headings and ids say about a row or a column."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from microdash.labels import NO_LABEL

MISSING = NO_LABEL | {"none", "missing", "-", "--", "–", "—", ".", "nd", "n.d.", "n.a.", "#na", "\\n"}


class Words:
    """A set of names, as a pattern that ignores letter case and takes dots and underscores for spaces."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def __contains__(self, name: str) -> bool:
        return bool(self._pattern.fullmatch(name.lower().replace("_", " ").replace(".", " ").strip()))

    def share(self, names: Sequence[str]) -> float:
        sample = names[:: len(names) // 200 + 1]
        return sum(name in self for name in sample) / max(len(sample), 1)


_GENE = (
    r"#? ?(gene|probe|probe ?set|transcript|feature|protein|mirna|metabolite|compound|entrez|ensembl|hgnc|hugo)s?"
    r"( ?(gene|id|name|symbol|accession|number))*|symbol|id ref"
)
_SAMPLE = r"#? ?(sample|patient|subject|donor|array|specimen|individual|participant)s?( ?(id|name|no|number))?"
_CLASS = (
    r"y|((sample|cell|tumou?r|cancer|disease|class|\w+(?= status)) ?)?"
    r"(class(es)?|labels?|group|type|subtype|status|state)"
    r"|condition|phenotype|diagnosis|disease|outcome|response|target|treatment|genotype|tissue|cancer"
)
_ROW_NUMBER = r"|x|v?1|#|no|nr|row|row ?(number|names?)|index|unnamed: \d+"
_SUMMARY = r"(grand )?totals?|sum|mean|average|median"

GENE_HEADING = Words(_GENE)
SAMPLE_HEADING = Words(_SAMPLE)
ID_HEADING = Words(rf"{_GENE}|{_SAMPLE}|(\D* )?(id|uid|ref|name|identifier|accession|barcode)s?|yorf|uniqid")
ROW_NUMBER_HEADING = Words(_ROW_NUMBER)
CLASS_HEADING = Words(_CLASS)
DESCRIPTION_HEADING = Words(r"(.* )?(description|desc)( .*)?|gene title|product")
CALL_HEADING = Words(r"(.*[ -])?(call|detection|detection p ?-?val(ue)?)( \d+)?")

# Rows and columns that are annotation even when they hold numbers.
ABOUT_SAMPLES = Words(
    rf"{_CLASS}|{_SAMPLE}|{_SUMMARY}|id|index|unnamed: \d+|batch|plate|lane|replicate|pair|age|sex|gender|stage|grade"
    r"|time|event|survival|bmi|rin|eweight|lib(rary)? ?size|no feature|ambiguous|too low aqual|not aligned"
    r"|alignment not unique|n (unmapped|multimapping|nofeature|ambiguous)|eorder"
)
ABOUT_GENES = Words(
    rf"{_GENE}|{_SUMMARY}|id|index|unnamed: \d+|(.* )?(entrez|gene ?id).*|(gene |transcript |effective ?)?length|width"
    r"|chr|chrom(osome)?|start|end|stop|strand|position|gc( content)?|gweight|gorder|basemean|p ?-?value|padj|fdr"
    r"|log2? ?(fc|fold ?change)"
)

GENE_ID = Words(
    r"ens[a-z]*[gtp]\d{6}.*|.* [as]t|ilmn \d+|a \d+ p\d+|[nx][mr] \d+.*|fbgn\d+|wbgene\d+|at\dg\d{5}|cg\d{8}"
    r"|([a-z]{3}-)?(mir|let)-.*|(gene|probe) ?\d+x?"
)
SAMPLE_ID = Words(r"gsm\d+.*|[sed]rr\d{5}.*|tcga[- ].*|(sample|patient|subject|s) ?\d+|.* (bam|cel)( gz)?")


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?", text))


def are_row_numbers(heading: str, cells: Sequence[str]) -> bool:
    return heading in ROW_NUMBER_HEADING and all(cell.isdecimal() for cell in cells)


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
