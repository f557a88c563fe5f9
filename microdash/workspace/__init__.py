"""A lab's stored data sets and results, the queue, and its workers."""

from microdash.workspace.folder import Workspace

__all__ = ["Workspace"]
