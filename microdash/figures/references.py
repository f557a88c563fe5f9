"""The works that a summary's methods rest on."""

REFERENCES = [
    "Anders S, Huber W (2010). Differential expression analysis for sequence count data. Genome Biology 11, R106.",
    "Braga-Neto UM (2006). Fads and fallacies in the name of small-sample microarray classification. Manuscript; "
    "IEEE Signal Processing Magazine 24(1), 91-99 (2007).",
    "Breiman L (2001). Random forests. Machine Learning 45, 5-32.",
    "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more correlated receiver "
    "operating characteristic curves: a nonparametric approach. Biometrics 44, 837-845.",
    "Dudoit S, Fridlyand J, Speed TP (2000). Comparison of discrimination methods for the classification of tumors "
    "using gene expression data. Technical report 576, Department of Statistics, University of California, Berkeley.",
    "Friedman J, Hastie T, Tibshirani R (2010). Regularization paths for generalized linear models via coordinate "
    "descent. Journal of Statistical Software 33(1), 1-22.",
    "Golub TR et al. (1999). Molecular classification of cancer: class discovery and class prediction by gene "
    "expression monitoring. Science 286, 531-537.",
    "Platt JC (1999). Probabilistic outputs for support vector machines and comparisons to regularized likelihood "
    "methods. In Advances in Large Margin Classifiers, MIT Press.",
    "Tibshirani R, Hastie T, Narasimhan B, Chu G (2002). Diagnosis of multiple cancer types by shrunken centroids of "
    "gene expression. PNAS 99, 6567-6572.",
    "Tsamardinos I, Greasidou E, Borboudakis G (2018). Bootstrapping the out-of-sample predictions for efficient and "
    "accurate cross-validation. Machine Learning 107, 1895-1922.",
]
