"""The figures of Braga-Neto (2006), one a file."""
