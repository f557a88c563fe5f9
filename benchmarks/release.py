"""This checkout beside an earlier commit, each case in a fresh process: python -m benchmarks.release [COMMIT] [PART]

The cases use only the public interface, so the same code runs on both.
"""

import compileall
import subprocess
import sys
import tarfile
import tempfile
from io import BytesIO
from pathlib import Path

from benchmarks.clock import header, row, whole_process

ROOT = Path(__file__).parents[1]
FIRST_RELEASE = "38ce215"
_START = """
import time, numpy as np, pandas as pd, microdash as md

def made_up(sizes, genes, **columns):
    y = np.repeat(np.arange(len(sizes)), sizes)
    x = np.random.default_rng(len(y)).standard_normal((len(y), genes))
    x += 8
    for k in range(len(sizes)):
        x[y == k, 20 * k % genes : 20 * k % genes + 20] += 0.8
    x.flags.writeable = False
    sheet = pd.DataFrame({"class": [f"c{k}" for k in y], **columns})
    return md.Dataset(pd.DataFrame(x, copy=False), sheet).with_setup(label="class")
"""
_VERDICTS = {
    "200 × 20,000": "made_up((100, 100), 20_000)",
    "200 × 20,000, classes of 170 and 30": "made_up((170, 30), 20_000)",
    "200 × 20,000, two samples a patient": "made_up((100, 100), 20_000, p=np.arange(200) // 2).with_setup(groups='p')",
    "200 × 20,000, matched pairs": "made_up((100, 100), 20_000, p=np.arange(200) % 100).with_setup(groups='p')",
    "500 × 20,000": "made_up((250, 250), 20_000)",
}
_MEMORY = {
    "Nothing: a tiny comparison": "md.compare(made_up((9, 9), 50), splits=2, classifiers='dlda')",
    "Train and predict with DQDA, 3,000 × 5,000, 50 classes": (
        "data = made_up([60] * 50, 5000); md.predict(md.train(data, classifier='dqda', genes=5000), data)"
    ),
    "Verdict with a text column of 1,500 values, 3,000 × 200": (
        "md.verdict(made_up((1500, 1500), 200, ward=[f'w{i % 1500}' for i in range(3000)]), classifiers='dlda', "
        "splits=5, permutations=19)"
    ),
    "Leave-one-out, 3,000 × 200": "md.estimate(made_up((1500, 1500), 200), estimators='loo')",
    "Comparison with its five neighbours, 5,000 × 200": (
        "md.compare(made_up((2500, 2500), 200), classifiers='dlda', splits=2)"
    ),
}


def _python(tree, code):
    return [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(tree)!r})\n{code}"]


def _verdict_seconds(tree, data):
    code = f"""{_START}
md.verdict(made_up((20, 20), 2000), splits=2, permutations=19)
data, start = {data}, time.process_time()
md.verdict(data, jobs=1)
print(time.process_time() - start)"""
    return float(subprocess.run(_python(tree, code), capture_output=True, check=True).stdout)


def verdicts(trees):
    header("Default verdict, CPU s", "Before", "Now", "Times less")
    for title, data in _VERDICTS.items():
        before, now = (_verdict_seconds(tree, data) for tree in trees)
        row(title, before, now, before / now)


def command(trees):
    header("Whole command, two cores, s", "Before", "Now", "Times faster")
    code = "import runpy; sys.argv[1:] = 'compare', 'leukemia'; runpy.run_module('microdash', run_name='__main__')"
    rounds = [[whole_process(_python(tree, code))[0] for tree in trees] for _ in range(8)]
    before, now = map(min, zip(*rounds, strict=True))
    row("`microdash compare leukemia`", before, now, before / now)


def memory(trees):
    header("Whole process", "Before, MB", "Now, MB", "Before, s", "Now, s")
    for title, code in _MEMORY.items():
        runs = [min(whole_process(_python(tree, _START + code)) for _ in range(2)) for tree in trees]
        row(title, *(run[1] for run in runs), *(run[0] for run in runs))


def main(commit=FIRST_RELEASE, *parts):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    with tempfile.TemporaryDirectory() as earlier, tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(earlier, filter="data")
        for tree in (Path(earlier), ROOT):  # as installing does
            compileall.compile_dir(tree / "microdash", quiet=1)
        for part in (verdicts, command, memory):
            if part.__name__ in parts or not parts:
                part([earlier, ROOT])


if __name__ == "__main__":
    main(*sys.argv[1:])
