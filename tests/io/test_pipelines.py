"""The files of quantifiers, portals and machines. Each layout is written from a matrix, and must give it back."""

import gzip
import io
import random
import tarfile
import zipfile

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import microdash as md
from microdash import limits
from microdash.io import read
from tests.io.test_layouts import CDT, FEATURECOUNTS, GCT, GCT_13, GEO, HTSEQ, RES, STAR, tabbed, workbook

GDC_HEAD = "# gene-model: v1\ngene_id|gene_name|gene_type|unstranded|stranded_first|stranded_second|tpm_unstranded\n"
GDC_HEAD += "".join(f"N_{name}|||7|7|7|\n" for name in ("unmapped", "multimapping", "noFeature", "ambiguous"))
RCC_HEAD = "<Header>\nFileVersion,1.7\n</Header>\n\n<Lane_Attributes>\nID,4\nCartridgeID,c1\n</Lane_Attributes>\n\n"
RCC_HEAD += "<Code_Summary>\nCodeClass,Name,Accession,Count\nPositive,POS_A(128),E1,900\nNegative,NEG_A(0),E2,30\n"
# A file's name, and what comes before, for and after each gene.
ONE_SAMPLE = {
    "Salmon": ("{}/quant.sf", "Name|Length|EffectiveLength|TPM|NumReads\n", "{}|900|750.5|1.25|{}\n", ""),
    "kallisto": ("{}/abundance.tsv", "target_id|length|eff_length|est_counts|tpm\n", "{}|900|750.5|{}|1.25\n", ""),
    "RSEM": (
        "{}.genes.results",
        "gene_id|transcript_id(s)|length|effective_length|expected_count|TPM|FPKM\n",
        "{}|t1,t2|900|750.5|{}|1.25|2\n",
        "",
    ),
    "GDC": ("{}.rna_seq.augmented_star_gene_counts.tsv", GDC_HEAD, "{}|ABC|coding|{}|1|2|1.25\n", ""),
    "GDC miRNA": (
        "{}.mirnas.quantification.txt",
        "miRNA_ID|read_count|reads_per_million_miRNA_mapped|cross-mapped\n",
        "{}|{}|1.25|N\n",
        "",
    ),
    "StringTie": (
        "{}/gene_abund.tab",
        "Gene ID|Gene Name|Reference|Strand|Start|End|Coverage|FPKM|TPM\n",
        "{}|ABC|chr1|-|100|900|3.5|1.25|{}\n",
        "",
    ),
    "NanoString RCC": ("{}.RCC", RCC_HEAD, "Endogenous,{},NM_1,{}\n", "</Code_Summary>\n"),
    "HTSeq": ("{}.counts.txt", "", "{}|{}\n", "__no_feature|7\n"),
}
LONG = "sample,gene,value,class\n" + "".join(f"s{i},g{j},{i + j}.5,c{i % 2}\n" for i in range(4) for j in range(3))
MACHINE = tabbed(
    "* Block Type = 96\n\n[Amplification Data]\nWell|Cycle|Target Name|Rn\n1|1|IL6|0.5\n\n[Results]\n"
    "Well|Omit|Sample Name|Target Name|Task|CT|Ct Mean\n1|false|a|IL6|UNKNOWN|30|31\n2|false|a|IL6|UNKNOWN|32|31\n"
    "3|true|a|IL6|UNKNOWN|12|31\n4|false|a|GAPDH|UNKNOWN|18|18\n5|false|b|IL6|UNKNOWN|Undetermined|\n"
    "6|false|b|GAPDH|UNKNOWN|19|19\n7|false|w|IL6|NTC|Undetermined|\n8|false|||||\n\nAnalysis Type|Singleplex\n"
)


def counts(seed=0, samples=4, genes=30):
    values = np.random.default_rng(seed).poisson(200, (samples, genes))
    return pd.DataFrame(values, [f"P{i}" for i in range(8, 8 + samples)], [f"G{j}" for j in range(genes)])


def files_of(layout, matrix):
    name, head, line, end = ONE_SAMPLE[layout]
    return {
        name.format(sample): tabbed(head + "".join(line.format(*cell) for cell in row.items()) + end)
        for sample, row in matrix.iterrows()
    }


def packed(kind, files):
    content = io.BytesIO()
    with (
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED)
        if kind == "zip"
        else tarfile.open(None, "w:gz", content) as archive
    ):
        for name, text in reversed(files.items()):
            if kind == "zip":
                archive.writestr(f"out/{name}", text)
            else:
                member = tarfile.TarInfo(f"out/{name}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


@pytest.mark.parametrize("form", ["list", "folder", "zip", "tar", "saved again"])
@pytest.mark.parametrize(("seed", "layout"), list(enumerate(ONE_SAMPLE)))
def test_files_of_one_sample_give_their_matrix(write, tmp_path, seed, layout, form):
    matrix = counts(seed)
    files, clutter = files_of(layout, matrix), {"run_info.json": "{}", ".DS_Store": "x", "README.txt": "Hello"}
    if form == "saved again":
        files = {
            name: text.replace("\t", ";").replace(".5", ",5").replace("\n", "\r\n") for name, text in files.items()
        }
    if form in ("zip", "tar"):
        given = write("upload", packed(form, files | clutter))
    else:
        paths = [write(name, text) for name, text in (files | clutter).items()]
        given = tmp_path if form == "folder" else paths[: len(files)]
    data = read(given)
    assert (data.reading.layout, data.reading.hints.counts) == (layout, layout != "StringTie")  # it has TPM
    pd.testing.assert_frame_equal(
        data.expression, matrix, check_dtype=False, check_names=False, check_index_type=False, check_column_type=False
    )


@pytest.mark.parametrize("split_in", ["P8", "P9"])
def test_stringties_genes_come_in_any_order_and_at_several_loci(write, split_in):
    matrix, paths = counts(), []
    for seed, (name, text) in enumerate(files_of("StringTie", matrix).items()):
        head, *lines = text.splitlines()
        lines += [tabbed("G3|ABC|chr1|-|2000|3000|1|1|50")] * name.startswith(split_in)
        paths.append(write(name, "\n".join([head, *random.Random(seed).sample(lines, len(lines))])))
    matrix.loc[split_in, "G3"] += 50
    assert_array_equal(read(paths).expression[matrix.columns], matrix)


@pytest.mark.parametrize(
    "change",
    [
        "Run 7\n\n{}".format,
        "{}Total\t1\t1\t1\t1\n".format,
        lambda text: text.replace("NumReads", "num reads"),
        lambda text: "\n".join("\t".join(line.split("\t")[::-1]) for line in text.splitlines()),
    ],
)
def test_a_quantification_that_was_edited_still_gives_its_counts(load, change):
    (text,) = files_of("Salmon", matrix := counts(samples=1)).values()
    assert_array_equal(load(change(text)).values, matrix)


def test_a_single_file_is_one_sample_named_after_its_folder(write):
    ((name, text),) = files_of("Salmon", counts(samples=1)).items()
    assert read(write(name, text)).samples.index.tolist() == ["P8"]


def test_a_folder_gives_its_genes_and_its_sheet_and_says_what_it_left(write, tmp_path):
    for name, text in files_of("Salmon", counts()).items():
        write(name, text.replace("G", "T"))
        write(name.replace("quant", "quant.genes"), text)
    write("samples.csv", "sample,class\nP8,a\nP9,b\nP10,a\nP11,b\n")
    write("tx2gene.tsv", "gene\tdescription\nG0\tfirst\n")
    data = read(tmp_path)
    assert (data.genes["description"]["G0"], data.samples["class"].tolist()) == ("first", ["a", "b", "a", "b"])
    assert any("Left out 4 other files" in note for note in data.reading.notes)


@pytest.mark.parametrize(
    ("change", "message"), [(lambda text: text[:-9], "cut off"), (lambda text: text.replace("G7", "H7"), "'G7'")]
)
def test_a_later_file_is_checked_like_the_first(write, change, message):
    *whole, (name, text) = files_of("Salmon", counts()).items()
    with pytest.raises(md.InputError, match=f"P11/quant.sf.*{message}"):
        read([*(write(*file) for file in whole), write(name, change(text))])


@pytest.mark.parametrize("kind", ["zip", "tar", "gzipped members"])
def test_the_limit_on_unpacked_size_holds_for_archives(write, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(limits, "MAX_BYTES", 20_000)
    files = files_of("Salmon", counts(genes=300))
    for name, text in files.items() if kind == "gzipped members" else ():
        write(f"{name}.gz", gzip.compress(text.encode()))
    with pytest.raises(md.InputError, match="larger than the limit"):
        read(tmp_path if kind == "gzipped members" else write("upload", packed(kind, files)))


def test_nanostring_samples_are_levelled_by_their_housekeeping_probes(write):
    matrix = counts(samples=12) * np.resize([1, 2, 4], (12, 1))
    matrix.iloc[::2, 3:] *= 4  # which a median over all genes would take for depth
    files = {name: re_class(text) for name, text in files_of("NanoString RCC", matrix).items()}
    files["P9.RCC"] = files["P9.RCC"].replace("E1,900", "E1,90")
    sheet = pd.DataFrame({"class": ["tumor", "normal"] * 6}, matrix.index)
    data = md.read([write(*file) for file in files.items()], sheet)
    assert (data.reading.hints.references, data.reading.hints.background) == (("G0", "G1", "G2"), 30)
    changes = md.rank_genes(data)["genes"].set_index("gene")["log_fold_change"]
    assert (changes["G0"], changes["G9"]) == pytest.approx((0, 2), abs=0.25)
    assert md.quality(data)["samples"].query("outlier").set_index("sample")["flaws"]["P9"] == "weak positive controls"
    assert set(md.train(data, genes=2, panel_only=True).gene_ids) > {"G0", "G1", "G2"}


def re_class(text):
    for gene in ("G0", "G1", "G2"):
        text = text.replace(f"Endogenous,{gene},", f"Housekeeping,{gene},")
    return text


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "header",
    [
        ("sample", "gene", "value"),
        ("Sample ID", "Assay", "NPX"),
        ("sample_id", "feature", "log2 ratio"),
        ("Var2", "Var1", "x"),
    ],
)
def test_a_long_table_in_any_order_gives_its_matrix(load, seed, header):
    matrix = counts(seed) / 8
    long = matrix.stack().reset_index().set_axis(header, axis=1).sample(frac=1, random_state=seed)
    data = load(long.iloc[:, [[0, 1, 2], [1, 0, 2]][seed % 2]].to_csv(index=seed > 3))
    assert_array_equal(data.expression.loc[matrix.index, matrix.columns], matrix)


def test_a_long_table_keeps_its_labels_and_refuses_unexplained_repeats(load):
    assert load(LONG).samples["class"].tolist() == ["c0", "c1", "c0", "c1"]
    with pytest.raises(md.InputError, match="'s0' has several rows for 'g0'"):
        load(LONG + "s0,g0,7,c0\n")
    with pytest.raises(md.InputError, match="infinite value"):
        load(LONG.replace("0.5", "inf"))


@pytest.mark.parametrize("as_workbook", [False, True])
def test_a_machines_export_gives_mean_cts_of_its_samples(load, as_workbook):
    rows = [line.split("\t") for line in MACHINE.partition("[Results]\n")[2].splitlines()]
    data = load(workbook(Curves=[[1, 2, 3]] * 50, Results=rows) if as_workbook else MACHINE)
    assert data.expression.to_dict("index") == {"a": {"IL6": 31, "GAPDH": 18}, "b": {"IL6": 40, "GAPDH": 19}}
    assert (data.reading.hints.cycles, data.reading.hints.references) == (True, ("GAPDH",))


def test_plates_with_other_genes_are_pieced_together(write):
    data = read([write("1.txt", MACHINE), write("2.txt", MACHINE.replace("IL6", "TNF"))])
    assert data.expression.loc["a"].to_dict() == {"IL6": 31, "GAPDH": 18, "TNF": 31}


def test_a_lower_ct_is_more_and_the_amount_of_material_is_taken_out(write):
    rng, labels = np.random.default_rng(0), ["tumor", "normal"] * 10
    cts = pd.DataFrame(rng.normal(27, 0.05, (20, 12)), columns=["ACTB", *(f"G{j}" for j in range(11))]).rename(
        index="s{}".format
    )
    cts.iloc[::2] += 1
    cts.iloc[::2, 1] -= 3
    written = cts.astype(object)
    written.iloc[1::2, 2] = "Undetermined"
    data = md.read(write("m.csv", written.rename_axis("sample").assign(group=labels).to_csv()))
    changes = md.rank_genes(data)["genes"].set_index("gene")["log_fold_change"]
    assert_allclose(changes[["G0", "G1", "G2"]], [3, 13, 0], atol=0.1)
    model = md.load_model(md.train(data, genes=2).to_bytes())
    assert md.predict(model, data)["calls"]["best_class"].tolist() == labels


def test_undetermined_among_other_values_is_refused(load):
    with pytest.raises(md.InputError, match="no plain Ct values"):
        load("gene,a,b\ng1,0.5,Undetermined\ng2,-1.5,2\n")


def test_a_workbook_brings_its_sheet_and_its_gene_table(load):
    book = workbook(
        notes=[["Made in March"]],
        genes=[["gene", "description"], ["g1", "first"], ["g2", "second"]],
        samples=[["tube", "class"], ["b", "y"], ["a", "x"]],
        values=[["", "a", "b"], ["g1", 1, 2], ["g2", 3, 4]],
    )
    data = load(book)
    assert (data.samples["class"].tolist(), data.genes["description"].tolist()) == (["x", "y"], ["first", "second"])


def test_raw_and_layers_of_an_h5ad_file(tmp_path):
    matrix = counts()
    frames = (pd.DataFrame(index=pd.Index(own, dtype=object)) for own in (matrix.index, matrix.columns))
    cells = anndata.AnnData(matrix.to_numpy(float), *frames)
    cells.raw = cells
    cells = cells[:, :5].copy()
    cells.layers["halved"] = cells.X / 2
    cells.write_h5ad(path := tmp_path / "cells.h5ad")
    assert any("'raw', 'halved'" in note for note in read(path).reading.notes)
    assert_array_equal(read(path, layer="raw").values, matrix)
    assert_array_equal(read(path, layer="halved").values, matrix.iloc[:, :5] / 2)
    with pytest.raises(md.InputError, match="no layer 'counts'"):
        read(path, layer="counts")


SHEET = "#A|B\n#STRING|STRING\nsample|class\nP8|x\nP9|y\nP9|y\n"
SEEDS = [next(iter(files_of(layout, counts(genes=3)).values())) for layout in ONE_SAMPLE]
SEEDS += [
    LONG,
    MACHINE,
    *map(tabbed, (GCT, GCT_13, RES, CDT, FEATURECOUNTS, GEO, HTSEQ.format(1, 2, 3), STAR.format(1, 2, 3))),
]
SEEDS = [text.encode() for text in SEEDS] + [
    packed(kind, files_of("Salmon", counts(genes=3))) for kind in ("zip", "tar")
]
SEEDS += [
    counts(genes=12).assign(age=50, rin=7.5).to_csv().encode(),
    workbook(a=[["gene", "P8"], ["g", 1]], b=[["id", "class"], ["P8", "x"]]),
]
PIECES = [
    b"",
    b"\n",
    b"\t",
    b",",
    b'"',
    b"#",
    b"[",
    b"NA",
    b"-1",
    b"inf",
    b"1e999",
    b"Undetermined",
    b"\xff",
    b"P8",
    b"0",
]


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        lines, at = content.split(b"\n"), rng.randrange(len(content) + 1)
        line = rng.randrange(len(lines))
        content = rng.choice(
            [
                content[:at],
                content[:at] + rng.choice(PIECES) + content[at + rng.choice([0, 1, 1, 5]) :],
                content[:at] + rng.choice(PIECES) + content[at + 1 :],
                b"\n".join(lines[:line] + lines[line:][:1] * rng.choice([0, 2]) + lines[line + 1 :]),
            ]
        )
    return content


@pytest.mark.parametrize("seed", range(len(SEEDS)))
def test_damage_gives_a_data_set_or_a_message(write, seed, rounds=25):
    rng, outcomes = random.Random(seed), []
    for _ in range(rounds):
        files = [write("P8.txt", damaged(SEEDS[seed], rng)), write("P9.txt", SEEDS[seed])][: rng.choice([1, 1, 2])]
        sheet = rng.choice([None, None, tabbed(SHEET).encode(), b"2 2 1\n# x y\nX y\n"])
        try:
            outcomes.append(
                md.read(files[:: rng.choice([1, -1])], sheet and write("sheet.txt", damaged(sheet, rng))).values.size
            )
        except md.InputError as error:
            outcomes.append(len(str(error)))
    assert all(outcomes)
