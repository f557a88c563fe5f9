"""From a data set to the samples that a study works on."""
