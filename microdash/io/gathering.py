"""From what a user gives, which may be folders and archives, to the files that hold values."""

import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from microdash.errors import InputError, counted, listing
from microdash.io.options import NOT_DATA, Source
from microdash.io.text.decoding import check_size, reading, unpacked

_MOST_ENTRIES = 200_000
# What pipelines write for each sample, among much else. Genes come before transcripts.
_RESULTS = r"quant\.genes\.sf quant\.sf abundance\.tsv \.genes\.results \.isoforms\.results \.rcc"
_RESULTS += r" star_gene_counts\.tsv mirnas\.quantification\.txt readspergene\.out\.tab"
_SHEET = re.compile(
    r"(?i)(^|/)(gdc.sample.sheet.*|samples|labels|classes|targets|groups|conditions"
    r"|([^/\d]*[ ._-])?(sample.?(sheet|info|table)|meta.?data|pheno(types?|data)?"
    r"|clinical|design|col.?data))\.(csv|tsv|txt|xlsx?|ods|cls)(\.gz)?$"
)
_GENE_TABLE = re.compile(
    r"(?i)(^|/)(genes|features|tx2gene|(gene|probe).?(table|info|annotation))\.(csv|tsv|txt)(\.gz)?$"
)
_ENDING = re.compile(
    r"(?i)([._-]?(ReadsPerGene\.out\.tab|quant(\.genes)?\.sf|abundance\.tsv|gene_abund\.tab)"
    r"|\.rna_seq\.augmented_star_gene_counts\.tsv|(\.mirbase\d+)?\.mirnas\.quantification\.txt"
    r"|(\.(counts?|htseq|genes|isoforms|tar))*\.[a-z][a-z0-9]{1,6})?(\.gz)?$"
)


class File(NamedTuple):
    name: str
    read: Callable[[], bytes]
    size: int
    was_found: bool = False  # in a folder or an archive
    offset: int = 0  # in a tar, which is quick to read only from front to back

    @classmethod
    def of(cls, source: Source) -> "File":
        with reading(source.name):
            if source.path.is_dir():
                raise InputError("It is a folder. Give a file inside it.")
            check_size(size := source.path.stat().st_size)
        return cls(source.name, source.path.read_bytes, size, source.in_folder)

    def content(self) -> bytes:
        return unpacked(self.read())


class Gathered(NamedTuple):
    files: list[File]
    sheet: File | None  # that lay among them
    gene_table: File | None
    notes: list[str]


def gather(sources: Sequence[Source], open_archives: ExitStack) -> Gathered:
    """The files can be read as long as `open_archives` is open."""
    files = [file for source in sources for file in _files_in(source, open_archives)]
    given, found = ([file for file in files if file.was_found == flag] for flag in (False, True))
    found = sorted((file for file in found if not NOT_DATA.search(file.name)), key=lambda file: _natural(file.name))
    sheets = [file for file in (*given, *found) if _SHEET.search(file.name)] if len(given + found) > 1 else []
    gene_table = next((file for file in found if _GENE_TABLE.search(file.name) and len(found) > len(sheets) + 1), None)
    given, found = ([file for file in own if file not in (*sheets, gene_table)] for own in (given, found))
    by_kind = ([file for file in found if re.search(rf"(?i){kind}(\.gz)?$", file.name)] for kind in _RESULTS.split())
    chosen = given + next(filter(None, by_kind), found)
    if not chosen:
        raise InputError(f"The folder or archive {listing((own.name for own in sources), 3)} has no file of values.")
    check_size(sum(file.size for file in chosen))
    sheet = sheets[0] if len(sheets) == 1 else None
    used = {file.name for file in (*chosen, sheet) if file}
    left = [file.name for file in (*sheets, *found) if file.name not in used]
    return Gathered(
        chosen, sheet, gene_table, [f"Left out {counted(len(left), 'other file')}: {listing(left, 3)}."] * bool(left)
    )


def _files_in(source: Source, open_archives: ExitStack) -> list[File]:
    if not source.path.is_dir() and not _is_archive(source):
        return [File.of(source)]
    with reading(source.name):
        files = list(islice(_entries(source, open_archives), _MOST_ENTRIES + 1))
        if len(files) > _MOST_ENTRIES:
            raise InputError(f"It holds more files than the limit of {_MOST_ENTRIES:,}.")
    return files


def _is_archive(source: Source) -> bool:
    if not source.path.is_file():
        return False
    with reading(source.name):
        if not zipfile.is_zipfile(source.path):
            return tarfile.is_tarfile(source.path)
        with _zip(source.path) as archive:  # a workbook is a zip too
            return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())


def _zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (NotImplementedError, ValueError) as error:
        raise zipfile.BadZipFile from error


def _entries(source: Source, open_archives: ExitStack) -> Iterator[File]:
    path = source.path
    if path.is_dir():
        for inner in filter(Path.is_file, path.rglob("*")):
            name = f"{source.name}/{inner.relative_to(path).as_posix()}"
            yield File(name, inner.read_bytes, inner.stat().st_size, True)
    elif zipfile.is_zipfile(path):
        archive = open_archives.enter_context(_zip(path))
        for entry in archive.infolist():
            if not entry.filename.endswith("/"):
                yield File(entry.filename.replace("\\", "/"), partial(_unzipped, archive, entry), entry.file_size, True)
    else:
        tar = open_archives.enter_context(tarfile.open(path))  # noqa: SIM115
        for member in tar:
            check_size(member.offset + member.size)  # listing a packed tar unpacks it
            if member.isfile():
                yield File(member.name, partial(_untarred, tar, member), member.size, True, member.offset)


def _unzipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)  # which bounds an entry that lies about its size
    except (RuntimeError, ValueError):
        raise InputError("It has a password, or an unusual compression. Unpack the archive first.") from None


def _untarred(tar: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    stream = tar.extractfile(member)
    return stream.read() if stream else b""


def _natural(name: str) -> list[str]:
    """s2 before s10."""
    return [part.zfill(20) if part.isdecimal() else part.casefold() for part in re.split(r"(\d+)", name)]


def stem(name: str) -> str:
    return _ENDING.sub("", name, count=1)


def sample_names(files: Sequence[File]) -> list[str]:
    """For files of one sample each: the part of their paths that tells them apart."""
    paths = [[*folders, stem(last)] for *folders, last in (file.name.split("/") for file in files)]
    paths = [[part for part in path if part] or [file.name] for path, file in zip(paths, files, strict=True)]
    for depth in range(1, min(map(len, paths)) + 1):
        if len(set(names := [path[-depth] for path in paths])) == len(paths):
            return names
    return ["/".join(path) for path in paths]
