"""Small gene panels. A method gives a path of ever larger panels, and inner folds choose a method and a size."""
