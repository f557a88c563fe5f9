import json
import os
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import microdash as md
from microdash.cli import COMMANDS, main
from tests.support.synthetic import made_up, write

ROOT = Path(__file__).parents[1]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(made_up((9, 9, 9, 2), patient=[f"p{i // 2}" for i in range(29)]), tmp_path)
    return ["matrix.csv", "--samples", "samples.csv"]


def as_json(capsys, *arguments):
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_command_gives_what_python_gives(capsys, leukemia):
    printed = as_json(capsys, "compare", "leukemia", "--genes", "40", "--splits", "9", "--classifiers", "dlda,bag")
    assert (
        printed["summary"]
        == json.loads(md.compare(leukemia, genes=40, splits=9, classifiers=["dlda", "bag"]).to_json())["summary"]
    )


@pytest.mark.parametrize(
    "command",
    [
        "compare --genes 3,9 --classifiers knn,cpd --d 0.5,cv --splits 4 --no-stratified --groups none",
        "verdict --splits 4 --permutations 19 --batch patient",
        "estimate --gene-list g1,g7 --estimators loo,bresub",
        "search --positive B --splits 2 --floor 7",
        "signature --splits 10 --max-genes 6 --panel-only --prevalence 0.1",
        "genes --positive B",
        "simulate learning --replicates 2 --sizes 12",
    ],
)
def test_the_command_in_a_report_repeats_its_result(capsys, files, command):
    first = as_json(
        capsys, *command.split(), *files, "--drop", "D", "--merge", "C=A", "--exclude", "s3", "--decimal", "point"
    )
    assert first["about"]["data"]["classes"] == {"A": 17, "B": 9}
    assert as_json(capsys, *shlex.split(first["about"]["command"])[1:]) == first


def test_train_then_predict_with_tables_and_a_report(capsys, files):
    assert main(["train", *files, "--drop", "D", "--classifier", "knn", "--model", "frozen"]) == 0
    assert "holds the training samples' values" in capsys.readouterr().out
    assert main(["predict", "frozen", *files, "--out", "results"]) == 0
    assert "29 samples" in capsys.readouterr().out
    assert {path.name for path in Path("results").iterdir()} == {"calls.csv", "votes.csv", "report.html"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("compare nowhere.csv", "nowhere.csv"),
        ("compare matrix.csv", "No annotation column holds classes"),
        ("compare matrix.csv --samples samples.csv", "Too few samples to resample in 'D'"),
        ("compare breast --genes ten", "Genes: must be"),
        ("compare breast --merge poor", "OLD=NEW"),
        ("compare breast --drop fair", "no class 'fair'"),
        ("compare breast --setup [", "JSON object"),
        ("compare breast --scale linear", "no logarithm"),
        ("compare breast --out matrix.csv", "matrix.csv"),
        ("predict matrix.csv breast", "not a microdash model"),
    ],
)
def test_bad_input_gets_one_line(capsys, files, arguments, cause):
    assert main(arguments.split()) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize("command", [*COMMANDS, "simulate deviation"])
def test_every_command_has_help(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([*command.split(), "--help"])
    assert f"usage: microdash {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("code", "absent"), [("import microdash.cli", "numpy"), ("import microdash; microdash.compare", "dash")]
)
def test_only_what_is_needed_is_imported(code, absent):
    subprocess.run([sys.executable, "-c", f"import sys; {code}; assert {absent!r} not in sys.modules"], check=True)


def test_output_survives_a_narrow_encoding():
    command = [sys.executable, "-m", "microdash", "compare", "--help"]
    printed = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True)
    assert b"--min-range" in printed.stdout


def test_the_wheel_works_from_any_folder(tmp_path):
    pytest.importorskip("build")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)
    code = (
        "import microdash as md, microdash.bundled as b; md.example('breast'); print(b.EXAMPLES, *b.ASSETS.iterdir())"
    )
    printed = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, check=True, capture_output=True, text=True
    ).stdout
    assert str(tmp_path / "microdash" / "data") in printed
    assert str(tmp_path / "microdash" / "assets" / "navigation.js") in printed
