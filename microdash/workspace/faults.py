"""Any exception as a message for the user."""

import errno
import logging
import sqlite3

from microdash.errors import InputError


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if is_disk_full(error):
        return "The disk that holds the workspace is full. Nothing stored was damaged: free some space and try again."
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Ask for less, or close other programs."
    logging.error("Unexpected fault", exc_info=error)
    return f"microdash met a fault of its own ({type(error).__name__}). The server's log has the details."
