from microdash.cli import as_program

raise SystemExit(as_program())
