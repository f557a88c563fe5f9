"""Does microdash find anything where there is nothing? python -m benchmarks.noise [verdicts signatures summaries]"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

import microdash as md
from benchmarks.clock import header, row
from tests.support.synthetic import counted_reads, dataset, in_batches, made_up

LABELS = np.array(["case", "control"] * 20)
IS_CASE = LABELS == "case"


def normal(seed, samples=40, genes=1000):
    return np.random.default_rng(seed).normal(8, 1, (samples, genes))


def depth(seed, ratio, genes, **settings):
    depths = np.where(IS_CASE, ratio, 1) * np.random.default_rng(seed).lognormal(0, 0.3, 40)
    return dataset(counted_reads(seed, depths, genes, **settings), LABELS)


def estimated(seed):
    return dataset(depth(seed, 3, 2000).values * np.where(np.arange(2000) % 3, 1, 0.94), LABELS)


def composition(seed):
    """The transcript itself differs, so the test is on a list of others."""
    x = counted_reads(seed, np.ones(40), 700, level=5, spread=1)
    x[IS_CASE, 0] = x[IS_CASE].sum(1)
    return dataset(x, LABELS), {"gene_list": [f"g{j}" for j in range(10, 60)]}


def duplicates(seed, genes):
    return dataset(normal(seed, 20, genes).repeat(2, axis=0), LABELS[:20].repeat(2))


def patients(seed):
    x = normal(seed, 20).repeat(3, axis=0) + 0.7 * normal(seed + 10**6, 60)
    return dataset(x, LABELS[:20].repeat(3), patient=np.arange(60) // 3).with_setup(groups="patient")


def gaps(seed):
    x = normal(seed, genes=500)
    x[np.random.default_rng(seed + 10**6).random(x.shape) < np.where(IS_CASE, 0.15, 0.02)[:, None]] = np.nan
    return dataset(x, LABELS)


def own_list(seed):
    data = made_up((20, 20), 1000, 0, seed)
    return data, {"gene_list": md.train(data).genes}


NOISE, BATCH_ALONE = "Normal values, classes of 16 and 4", "Only the batch differs, and holds 80% of a class"
DEPTH_ALONE = "Counts, one class 10 times as deep"
NULLS = {
    NOISE: lambda seed: made_up((16, 4), 1000, 0, seed),
    "A panel of 5 genes": lambda seed: dataset(normal(seed, genes=5), LABELS),
    "A panel of 60 counts without zeros, one class twice as deep": partial(
        depth, ratio=2, genes=60, level=6, spread=0.5
    ),
    "Counts, one class 1.2 times as deep": partial(depth, ratio=1.2, genes=2000),
    DEPTH_ALONE: partial(depth, ratio=10, genes=2000),
    "Estimated counts, one class 3 times as deep": estimated,
    "One transcript takes half of one class's reads": composition,
    "Every sample twice, 10 genes": partial(duplicates, genes=10),
    "Every sample twice, 1,000 genes": partial(duplicates, genes=1000),
    "Three samples a patient": patients,
    "15% missing in one class, 2% in the other": gaps,
    BATCH_ALONE: in_batches,
    "The same, adjusted": lambda seed: (in_batches(seed), {"adjust": "batch"}),
    "The data's own best genes as a list": own_list,
}


def is_significant(name, seed):
    data, settings = made if isinstance(made := NULLS[name](seed), tuple) else (made, {})
    result = md.verdict(data, classifiers="dlda", splits=5, permutations=99, seed=seed, jobs=1, **settings)
    return result["summary"]["p_value"].iloc[0] <= 0.05


def best_of_ten(sizes, seed):
    summary = md.compare(made_up(sizes, 1000, 0, seed), seed=seed, jobs=1)["summary"]
    own, reported, low, high = summary[["balanced_error", "reported_error", "reported_low", "reported_high"]].min()
    return own, reported, low <= 0.5 <= high, (summary["p_against_winner"] < 0.05).any()


def signature_covers(sizes, shift, seed):
    """Its AUC, the true AUC of its rule on new samples, and whether the interval holds that."""
    result, new = (
        md.signature(made_up(sizes, 300, shift, seed), splits=25, jobs=1),
        made_up((1000, 1000), 300, shift, 10**6),
    )
    said = md.predict(result.model, new)["votes"].query("`class` == 'B'")["probability"]
    truth, own = roc_auc_score(new.column("class") == "B", said) if shift else 0.5, result["summary"].iloc[0]
    return own["auc"], truth, own["auc_low"] <= truth <= own["auc_high"]


def signatures(count=100):
    with ProcessPoolExecutor() as pool:
        header(f"Signature on {count} data sets", "Reported AUC", "True AUC of the rule", "Intervals that hold it")
        for sizes, shift in (((20, 20), 0), ((20, 20), 0.8), ((20, 20), 1.3), ((60, 15), 0.9)):
            auc, truth, held = np.mean(list(pool.map(partial(signature_covers, sizes, shift), range(count))), axis=0)
            row(f"Classes of {sizes[0]} and {sizes[1]}, ten genes shifted by {shift}", auc, truth, f"{held:.0%}")


def summary_signal(name, seed):
    return md.analyse(NULLS[name](seed), seed=seed, jobs=1)["summary"]["signal"][0]


def summaries(count=40):
    signals = ("none", "doubtful", "technical", "real")
    with ProcessPoolExecutor() as pool:
        header(f"Summary on {count} data sets without signal", *signals)
        for name in (NOISE, BATCH_ALONE, DEPTH_ALONE):
            row(name, *map(list(pool.map(partial(summary_signal, name), range(count))).count, signals))


def verdicts(count=400):
    with ProcessPoolExecutor() as pool:
        header(f"Verdict on {count} data sets without signal", "p ≤ 0.05")
        for name in NULLS:
            row(name, f"{np.mean(list(pool.map(partial(is_significant, name), range(count), chunksize=5))):.1%}")
        header(f"Best of ten, on {count // 2}", "Its own error", "Reported", "Intervals that hold 50%", "Names a loser")
        for sizes in ((20, 20), (16, 4), (47, 25)):
            shares = np.mean(list(pool.map(partial(best_of_ten, sizes), range(count // 2))), axis=0)
            row(f"Classes of {sizes[0]} and {sizes[1]}", *(f"{share:.1%}" for share in shares))


if __name__ == "__main__":
    for part in (verdicts, signatures, summaries):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
