"""One question a file or folder, on top of `framework` and `cohort`."""
