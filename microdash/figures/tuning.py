"""What a comparison's classifiers chose: their parameters, their genes, and the pruned tree."""

from microdash.figures import theme
from microdash.figures.blocks import Block, Focus, Plot, Table, chosen
from microdash.figures.candidates import has_listed_genes, leading_methods, winner
from microdash.figures.theme import figure, named, percent, titled
from microdash.figures.tree import tree_figure
from microdash.studies.framework.result import Result

_TUNED = {
    "genes": "Genes",
    "k": "Neighbours, k",
    "d": "Blending, d",
    "leaves": "Leaves",
    "shrinkage": "Shrinkage",
    "cost": "Cost, C",
}


def blocks(result: Result, focus: Focus) -> list[Block]:
    tuning = result["tuning"]
    found: list[Block] = []
    leading = tuning[
        tuning["parameter"].isin(list(_TUNED)) & tuning["method"].isin([title for title, _ in leading_methods(result)])
    ]
    for place, ((title, parameter), rows) in enumerate(leading.groupby(["method", "parameter"], sort=False)):
        shares = rows["value"].round(0 if parameter == "shrinkage" else 2).value_counts(normalize=True).sort_index()
        bars = theme.bars(shares.to_numpy(), "", theme.ACCENT, "y", hoverinfo="y")
        values = titled(_TUNED[parameter], **named([f"{value:g}" for value in shares.index]))
        found.append(
            Plot(
                f"tuning-{place + 1}",
                f"What tuning chose: {title}",
                figure([bars], 240, xaxis=values, yaxis=percent("Splits")),
                half=True,
            )
        )
    if "tree" in result:
        caption = (
            "Grown on all samples, to look at. Thresholds are in prepared values; leaves show how many samples they "
            "get right."
        )
        found.append(
            Plot("tree", "The pruned tree", tree_figure(result["tree"], list(result.data["classes"])), caption)
        )
    if len(bagged := tuning[tuning["parameter"] == "out_of_bag_error"]):
        means = bagged.groupby("method", sort=False)["value"].mean().rename("out_of_bag_error").reset_index()
        table = means.merge(result["summary"][["method", "mean_error"]]).rename(columns={"mean_error": "test_error"})
        caption = (
            "Tends to be optimistic after selection: the out-of-bag samples helped to choose the genes. Report the "
            "test error."
        ) * (not has_listed_genes(result["summary"]))
        found.append(Table("out-of-bag", "Out-of-bag error", table, caption))
    return [*found, *_genes(result, focus)]


def _genes(result: Result, focus: Focus) -> list[Block]:
    genes = result["genes_by_method"]
    if has_listed_genes(result["summary"]):
        return [Table("genes", "The listed genes", genes[["gene", "description"]].drop_duplicates(), most_rows=200)]
    titles = genes["method"].unique().tolist()
    method = chosen(focus, "method", "Genes of", titles, winner(result) if winner(result) in titles else titles[0])
    own = genes[genes["method"] == method.value].drop(columns=["classifier", "method"])
    return [
        method,
        Table("genes", "How often each gene was chosen", own, f"As chosen for {method.value}.", most_rows=200),
    ]
