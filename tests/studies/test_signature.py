import ironcalc
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import microdash as md
from microdash.cli import main
from tests.support.synthetic import counted_reads, dataset, made_up

QUICK = {"splits": 15, "max_genes": 8}


def probabilities(model, data, name="B", **settings):
    return md.predict(model, data, **settings)["votes"].query("`class` == @name")["probability"].to_numpy()


def test_it_finds_the_markers_and_leaves_out_their_echoes():
    x = made_up((40, 40), 300, 0).values.copy()
    x[40:, :2] += 2.5
    x[:, 2:12] = x[:, [0]] + np.random.default_rng(1).normal(0, 0.1, (80, 10))
    result = md.signature(dataset(x, np.repeat(["normal", "tumor"], 40)), splits=20)
    panel, echoes = result["panel"].set_index("gene"), {"g0", *(f"g{j}" for j in range(2, 12))}
    assert panel.loc["g1", "share_chosen"] == 1
    assert len(panel) <= 6
    assert set(panel.loc[next(iter(echoes & set(panel.index))), "stand_ins"].split(", ")) <= echoes
    assert (panel["weight"][:2] > 0).all()
    assert "finds 'tumor'" in result.answer
    assert result["summary"]["auc_low"].iloc[0] > 0.85


def test_on_noise_the_area_is_a_half_and_no_panel_is_offered():
    results = [md.signature(made_up((15, 15), 100, 0, seed), **QUICK) for seed in range(20)]
    summaries = pd.concat(result["summary"] for result in results)
    assert summaries["auc"].mean() == pytest.approx(0.5, abs=0.06)
    assert np.mean([result.answer.startswith("No panel is shown to work") for result in results]) >= 0.9


def test_patients_count_once_in_the_interval():
    source = made_up((20, 20), 50, 0.8)
    x = source.values.repeat(3, axis=0) + np.random.default_rng(1).normal(0, 0.4, (120, 50))
    data = dataset(x, source.column("class").repeat(3), patient=np.arange(120) // 3)
    grouped, once = (
        md.signature(own, groups=groups, **QUICK)["summary"].iloc[0]
        for own, groups in ((data, "patient"), (source, None))
    )
    assert grouped["auc_high"] - grouped["auc_low"] > 0.7 * (once["auc_high"] - once["auc_low"])


def test_a_wanted_specificity_holds_on_new_samples():
    found = []
    for seed in range(6):
        model = md.signature(made_up((60, 60), 60, 0.6, seed), positive="B", specificity=0.9, splits=0).model
        found.append((md.predict(model, made_up((400, 3), 60, 0.6, 99))["calls"]["best_class"][:400] == "A").mean())
    assert np.mean(found) == pytest.approx(0.9, abs=0.05)


def test_predictive_values_follow_the_prevalence():
    own = md.signature(made_up(shift=1), prevalence="5%", **QUICK)["summary"].iloc[0]
    hits, alarms = 0.05 * own["sensitivity"], 0.95 * (1 - own["specificity"])
    assert own["positive_predictive_value"] == pytest.approx(hits / (hits + alarms))


def test_genes_add_only_what_the_covariates_lack():
    rng = np.random.default_rng(0)
    y = np.arange(160) % 2
    age, x = 60 + 8 * (y + rng.normal(size=160)), rng.normal(size=(160, 40))
    columns = {"age": np.where(np.arange(160) % 40, age.round(), np.nan), "ward": rng.choice(["x", "y", ""], 160)}
    x[:, :5] += (age[:, None] - 64) / 4
    echo = md.signature(dataset(x, y, **columns), covariates="age, ward", **QUICK)
    x[:, 5:8] += 1.2 * y[:, None]
    more = md.signature(dataset(x, y, **columns), covariates=["age", "ward"], **QUICK)
    assert echo["summary"]["inputs"].tolist() == ["genes", "clinical", "both"]
    assert "are not shown to add to age and ward" in echo.answer
    assert echo["gain"]["auc_gain"].iloc[0] < 0.02
    assert "The genes add to age and ward" in more.answer


SCALES = {
    "logs": lambda x: x,
    "logs with levels": lambda x: x[:, :150] + x[:, [200]],
    "linear": lambda x: 2**x,
    "intensities": lambda x: 4 * 2**x - 600,
    "counts": lambda x: counted_reads(0, 1 + np.arange(len(x)) % 2, 1000, 5, 1) * 2 ** (x - 8) // 1,
    "a small panel": lambda x: x[:, :30],
}


def from_the_workbook(model, values, path):
    model.save_workbook(path)
    book = ironcalc.load_from_xlsx(str(path))
    for row, value in enumerate(values[model.gene_ids], 2):
        book.set_user_input(1, row, 4, repr(value))
    book.evaluate()
    cells = [book.get_cell_value(0, row, 4) for row in range(2, len(model.classes) + 4)]
    return cells[:-2], cells[-1]


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize(
    ("classes", "settings"),
    [(2, {}), (2, {"panel_only": True, "specificity": 0.8}), (2, {"methods": "pairs"}), (3, {"panel_only": True})],
)
def test_the_workbook_and_the_panel_alone_give_the_models_probabilities(scale, classes, settings, tmp_path):
    source = made_up((20,) * classes, 1000, 1.3)
    data = dataset(SCALES[scale](source.values), source.column("class"))
    model = md.load_model(md.signature(data, splits=0, max_genes=10, **settings).model.to_bytes())
    result = md.predict(model, data)
    for row in (3, 25):
        found, call = from_the_workbook(model, data.expression.iloc[row], tmp_path / f"{row}.xlsx")
        assert found == pytest.approx(result["votes"]["probability"][classes * row :][:classes].tolist(), abs=1e-7)
        assert call == result["calls"]["call"][row]
    assert len(model.genes) <= 10
    if settings.get("panel_only") or scale == "a small panel":
        assert "no other" in model.needs
        assert probabilities(model, md.Dataset(data.expression[model.genes])) == pytest.approx(
            probabilities(model, data)
        )


def test_a_panel_alone_is_blind_to_a_samples_level_and_is_tested_so():
    source = made_up((25, 25), 1000, 1.5)
    levels = np.random.default_rng(1).normal(0, 3, (50, 1))
    result = md.signature(dataset(source.values + levels, source.column("class")), panel_only=True, **QUICK)
    new = made_up((5, 5), 1000, 1.5, 2).expression[result.model.genes]
    assert result["summary"]["auc"].iloc[0] > 0.85
    assert result["panel"]["role"].eq("reference").sum() == 3
    assert probabilities(result.model, md.Dataset(new + 1)) == pytest.approx(
        probabilities(result.model, md.Dataset(new))
    )


def test_a_trained_model_can_do_with_its_own_genes_too(leukemia):
    model = md.train(leukemia, genes=3, panel_only=True)
    assert len(model.genes) <= 6
    assert probabilities(model, md.Dataset(leukemia.expression[model.genes]), "AML") == pytest.approx(
        probabilities(model, leukemia, "AML")
    )


def test_the_printed_weights_give_the_probability():
    data = made_up(genes=30)
    result = md.signature(data, positive="B", splits=0, methods="lasso")
    intercept = float(result["rule"]["what_to_do"].str.extract(r"Score for B = (\S+)").dropna().iloc[0, 0])
    scores = intercept + data.expression[result["panel"]["gene"]] @ result["panel"]["weight"].to_numpy()
    assert expit(scores).tolist() == pytest.approx(probabilities(result.model, data), abs=1e-3)


def test_the_command_writes_the_model_and_a_workbook_whose_names_are_text(tmp_path, capsys):
    assert main(["signature", "breast", "--splits=10", "--covariates=age,grade", f"--out={tmp_path}"]) == 0
    assert "age and grade" in capsys.readouterr().out
    assert {"signature.xlsx", "model.npz", "panel.csv", "report.html"} <= {path.name for path in tmp_path.iterdir()}
    source = made_up(genes=20)
    model = md.signature(md.Dataset(source.expression.add_prefix("=1+"), source.samples), "class", splits=0).model
    model.save_workbook(tmp_path / "own.xlsx")
    assert pd.read_excel(tmp_path / "own.xlsx", "Values")["Gene"][0] == "=1+g0"


@pytest.mark.parametrize(
    ("sizes", "settings", "cause"),
    [
        ((15, 15), {"covariates": "agee"}, "no column 'agee'"),
        ((15, 15), {"covariates": "class"}, "'class' gives the class away"),
        ((15, 15), {"covariates": "order"}, "'order' gives the class away"),
        ((15, 15), {"covariates": "nearly"}, "'nearly' gives the class away"),
        ((15, 15), {"covariates": "name"}, "neither a number nor a few categories"),
        ((15, 15), {"covariates": "same"}, "the same for all"),
        ((26, 4), {}, "inner folds"),
        ((15, 15), {"positive": "C"}, "no class 'C'"),
        ((15, 15), {"methods": "ridge"}, "no panel method"),
        ((15, 15), {"methods": "pairs", "max_genes": 1}, "at least 2"),
        ((15, 15), {"prevalence": 5}, "Prevalence"),
        ((10, 10, 10), {"prevalence": 0.1}, "a share for each"),
        ((10, 10, 10), {"specificity": 0.9}, "takes two classes"),
    ],
)
def test_refusals_name_the_cause(sizes, settings, cause):
    places = np.arange(30)
    columns = {"order": places, "nearly": places > 15, "name": [f"n{i}" for i in places], "same": ["x"] * 30}
    with pytest.raises(md.InputError, match=cause):
        md.signature(made_up(sizes, **columns), **settings)
