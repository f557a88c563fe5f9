"""From a file to its bytes, and from bytes to lines."""

import gzip
import io
import lzma
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from charset_normalizer import from_bytes

from microdash import limits
from microdash.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
MAX_LINES = 10_000_000


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Put the file's name in front of whatever goes wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile):
        raise InputError(f"{name}: The compressed file is cut off or damaged. Fetch it again.") from None
    except OSError as error:
        raise InputError(f"{name}: The file cannot be read. {error.strerror or 'It may be damaged'}.") from None


def check_size(size: int) -> None:
    if size > limits.MAX_BYTES:
        raise InputError(f"The data is larger than the limit of {limits.MAX_BYTES / 1024**3:g} GB, unpacked.")


def unpacked(content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    # A very large file is measured before it is kept, so that one past the limit never fills the memory.
    with gzip.open(io.BytesIO(content)) as stream:
        start = stream.read(limits.MAX_BYTES // 4)
        while stream.read(2**20):
            check_size(stream.tell())
        if stream.tell() == len(start):
            return start
        stream.seek(0)
        return stream.read()


def decoded(content: bytes) -> str:
    # Tables are mostly digits and punctuation, so how much they look like prose must not reject or rank a match.
    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=100)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise InputError("It holds bytes that are not text. Save it as CSV (UTF-8) or as an Excel workbook.")
    return unicodedata.normalize("NFC", str(match))


def split_lines(text: str) -> list[str]:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n", MAX_LINES)
    if len(lines) > MAX_LINES:
        raise InputError(f"It has more lines than the limit of {MAX_LINES:,}.")
    return lines
