"""microdash's own files, and how those of earlier releases are brought up to date."""
