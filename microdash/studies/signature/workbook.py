"""A linear model as an Excel workbook, whose formulas go from a sample's values as read to its probabilities."""

import io
from typing import Any

import numpy as np

from microdash.studies.prediction.model import Model
from microdash.studies.signature.panel import Formula, rule_table

WORKBOOK_FILE = "signature.xlsx"
_SAMPLES, _MANY_GENES = 12, 200  # with many genes, there is room for one sample only
_FIRST = 3  # the column of the first sample, on every sheet
_LEVEL, _CENTRE, _SPREAD, _GENES = 2, 3, 4, 5  # rows of the sheet Prepared


def workbook(model: Model) -> bytes:
    import xlsxwriter  # few runs need it

    positive = model.classes.index(model.positive_class)
    file, formula = io.BytesIO(), Formula.of(model, positive)
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        writer = _Writer(book, model, formula)
        writer.about(rule_table(model, positive)["what_to_do"].tolist())
        for column in range(_FIRST, _FIRST + (1 if len(model.gene_ids) > _MANY_GENES else _SAMPLES)):
            writer.sample(column)
    return file.getvalue()


def _letter(column: int) -> str:
    from xlsxwriter.utility import xl_col_to_name

    return xl_col_to_name(column)


class _Writer:
    """Rows are counted from 1, as in formulas. Names are written as text, so that none can act as a formula."""

    def __init__(self, book: Any, model: Model, formula: Formula) -> None:
        self.model, self.formula, self.preparation = model, formula, model.preparation
        self.sheets = {
            name: book.add_worksheet(name) for name in ("Calls", "Values", "Rule", "Prepared", "Ratios", "Terms")
        }
        self.bold, self.input = book.add_format({"bold": True}), book.add_format({"bg_color": "#fff6dd"})
        self.share, self.last = book.add_format({"num_format": "0.0%"}), len(model.gene_ids) + 1
        for sheet in self.sheets.values():
            sheet.set_column(0, 0, 30)
            sheet.set_column(1, _FIRST + _SAMPLES, 13)
            sheet.freeze_panes(1, 1)

    def _put(self, sheet: str, row: int, column: int, cells: list[Any], style: Any = None) -> None:
        for place, cell in enumerate(cells, column):
            write = self.sheets[sheet].write_string if isinstance(cell, str) else self.sheets[sheet].write_number
            write(row - 1, place, cell, style)

    def _formula(self, sheet: str, row: int, column: int, text: str, style: Any = None) -> None:
        self.sheets[sheet].write_formula(row - 1, column, f"={text}", style, "")  # no stored value, so it is worked out

    def about(self, steps: list[str]) -> None:
        model, formula, depth = self.model, self.formula, self.preparation.depth
        self._put("Values", 1, 0, ["Gene"], self.bold)
        self._put("Prepared", 1, 0, ["Gene", "If missing"], self.bold)
        self._put("Ratios", 1, 0, ["Reference gene", "Typical log"], self.bold)
        for row, name in (
            (_LEVEL, "Sample's level"),
            (_CENTRE, "Sample's mean"),
            (_SPREAD, "Sample's standard deviation"),
        ):
            self._put("Prepared", row, 0, [name], self.bold)
        for place, (gene, mean) in enumerate(zip(model.gene_ids, self.preparation.means.tolist(), strict=True)):
            self._put("Values", place + 2, 0, [gene])
            self._put("Prepared", place + _GENES, 0, [gene, mean])
        for row, (column, typical) in enumerate(
            zip(depth.columns, depth.reference.tolist(), strict=True) if depth else (), 2
        ):
            self._put("Ratios", row, 0, [model.gene_ids[column], typical])
        self._put("Rule", 1, 0, ["Term", *(f"Weight for {model.classes[k]}" for k in formula.classes)], self.bold)
        self._put("Rule", 2, 0, ["Intercept", *formula.intercepts.tolist()])
        for row, (term, weights) in enumerate(zip(formula.terms, formula.weights.tolist(), strict=True), 3):
            name = " > ".join(model.gene_ids[column] for column in term)
            self._put("Rule", row, 0, [name, *weights])
            self._put("Terms", row, 0, [name])
        for row, step in enumerate(steps, len(formula.terms) + 4):
            self._put("Rule", row, 0, [step])
        count = len(model.classes)
        self._put("Calls", 1, 0, ["Class", "Prevalence", "Cut-off shift"], self.bold)
        shifts = np.zeros(count)
        shifts[formula.classes] = formula.shifts
        for k, name in enumerate(model.classes):
            self._put("Calls", k + 2, 0, [name, 1 / count, shifts[k]])
            self._put("Calls", k + 2, 1, [(model.prevalence or [1 / count] * count)[k]], self.input)
            self._put("Calls", count + k + 5, 0, [f"Score for {name}"])
        self._put("Calls", count + 2, 0, ["Best class"], self.bold)
        self._put("Calls", count + 3, 0, ["Call", model.threshold], self.bold)
        how = (
            "Type or paste each sample's values, as read, into the sheet Values. Its probabilities and call appear "
            "above."
        )
        self._put("Calls", 2 * count + 6, 0, [how])

    def sample(self, column: int) -> None:
        at, name = _letter(column), f"Sample {column - _FIRST + 1}"
        self._put("Values", 1, column, [name], self.bold)
        self.sheets["Values"].set_column(column, column, 13, self.input)
        for sheet in ("Calls", "Prepared", "Ratios", "Terms"):
            self._formula(sheet, 1, column, f"Values!{at}1", self.bold)
        self._prepare(column)
        for row, term in enumerate(self.formula.terms.tolist(), 3):
            first, *second = (f"Prepared!{at}{gene + _GENES}" for gene in term)
            value = (
                f"(SIGN({first}-{second[0]})+1)/2"
                if second
                else f"({first}-Prepared!{at}{_CENTRE})/Prepared!{at}{_SPREAD}"
            )
            self._formula("Terms", row, column, value)
        self._call(column)

    def _clipped(self, cell: str) -> str:
        recipe = self.preparation.recipe
        cell = cell if recipe.floor is None else f"MAX({cell},{recipe.floor!r})"
        cell = cell if recipe.ceiling is None else f"MIN({cell},{recipe.ceiling!r})"
        return f"(-{cell})" if recipe.lower_is_more else cell

    def _prepare(self, column: int) -> None:
        preparation, at = self.preparation, _letter(column)
        recipe, depth, are_logs = preparation.recipe, preparation.depth, preparation.recipe.scale == "logs"
        level = "0" if are_logs else "1"
        if depth:
            for row, gene in enumerate(depth.columns.tolist(), 2):
                value = self._clipped(cell := f"Values!{at}{gene + 2}")
                log = value if are_logs else f"LN(MAX({value},1E-300))"
                self._formula("Ratios", row, column, f'IF(ISNUMBER({cell}),{log}-$B{row},"")')
            ratios = f"Ratios!{at}2:{at}{len(depth.columns) + 1}"
            level = f"IF(COUNT({ratios})=0,{level},{'' if are_logs else 'EXP'}(MEDIAN({ratios})))"
        elif recipe.normalisation == "total":
            level = f"MAX(SUM(Values!{at}2:{at}{self.last}),1E-300)"
        self._formula("Prepared", _LEVEL, column, level)
        unit = preparation.unit if recipe.normalisation != "none" else 1
        for gene in range(self.last - 1):
            value = self._clipped(cell := f"Values!{at}{gene + 2}")
            log = (
                f"{value}-{at}${_LEVEL}"
                if are_logs
                else f"LOG({value}*{unit!r}/{at}${_LEVEL}+{preparation.offset!r},{recipe.base!r})"
            )
            self._formula("Prepared", gene + _GENES, column, f"IF(ISNUMBER({cell}),{log},$B{gene + _GENES})")
        logs = f"{at}{_GENES}:{at}{self.last + _GENES - 2}"
        self._formula("Prepared", _CENTRE, column, f"AVERAGE({logs})" if recipe.standardise else "0")
        self._formula("Prepared", _SPREAD, column, f"STDEV({logs})" if recipe.standardise else "1")

    def _call(self, column: int) -> None:
        at, count, end = _letter(column), len(self.model.classes), len(self.formula.terms) + 2
        scores = [f"{at}{count + k + 5}" for k in range(count)]
        given, top = f"COUNT(Values!{at}2:{at}{self.last})>0", f"MAX({scores[0]}:{scores[-1]})"
        odds = [f"$B{k + 2}*EXP({score}-{top})" for k, score in enumerate(scores)]
        for k in range(count):
            own = _letter(1 + self.formula.classes.index(k)) if k in self.formula.classes else None
            score = f"Rule!{own}2+SUMPRODUCT(Rule!{own}3:{own}{end},Terms!{at}3:{at}{end})" if own else "0"
            self._formula("Calls", count + k + 5, column, f'IF({given},{score},"")')
            self._formula("Calls", k + 2, column, f'IF({given},{odds[k]}/({"+".join(odds)}),"")', self.share)
        ranked = [f"{score}+$C{k + 2}+LN($B{k + 2})" for k, score in enumerate(scores)]
        place = str(count)
        for k in reversed(range(count - 1)):
            place = f"IF({ranked[k]}>=MAX({','.join(ranked[k + 1 :])}),{k + 1},{place})"
        self._formula("Calls", count + 4, column, f'IF({given},{place},"")')
        self.sheets["Calls"].set_row(count + 3, options={"hidden": True})
        best, probability = (f"INDEX({own}2:{own}{count + 1},{at}{count + 4})" for own in ("$A", at))
        self._formula("Calls", count + 2, column, f'IF({given},{best},"")')
        self._formula(
            "Calls", count + 3, column, f'IF({given},IF({probability}>=$B{count + 3},{best},"no call"),"")', self.bold
        )
