"""One question a file: its spec, and how it is answered."""
