"""The dashboard: an app factory over a workspace."""
