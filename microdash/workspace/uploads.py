"""Files as users sent them. They are kept with their data set, so that it can be read again in another way."""

import shutil
import time
from collections.abc import Collection
from pathlib import Path, PureWindowsPath
from typing import IO

from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from microdash.errors import InputError, counted
from microdash.io import Source
from microdash.storage.archive import replacing
from microdash.workspace.files import NotFound, ids_in, is_id, new_folder, new_id, read_json, remove_folder, write_json

_DAYS_KEPT_UNUSED = 7
_BLOCK = 1 << 20


class Uploads:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, stream: IO[bytes], name: str) -> str:
        upload = new_id()
        with new_folder(self.folder / upload) as draft:
            with replacing(draft / "content") as file:
                shutil.copyfileobj(stream, file, _BLOCK)
            write_json(draft / "name.json", PureWindowsPath(name).name[:255] or "upload")
        return upload

    def add_several(self, stream: IO[bytes]) -> str:
        """From a line of JSON with each file's path and size, followed by their contents."""
        try:
            listed = TypeAdapter(list[tuple[str, NonNegativeInt]]).validate_json(stream.readline(16 * _BLOCK))
        except ValidationError:
            raise InputError("The list of files did not arrive whole. Choose them again.") from None
        upload = new_id()
        with new_folder(self.folder / upload) as draft:
            for place, (_, left) in enumerate(listed):
                with replacing(draft / str(place)) as file:
                    while left and (block := stream.read(min(left, _BLOCK))):
                        left -= file.write(block)
                if left:
                    raise InputError("The files did not arrive whole. Choose them again.")
            write_json(draft / "name.json", [name[-1000:] for name, _ in listed])
        return upload

    def sources(self, upload: str) -> list[Source]:
        names = read_json(self.folder / upload / "name.json") if is_id(upload) else None
        if not names:
            raise NotFound("That upload is no longer here. Choose the file again.")
        if isinstance(names, str):
            return [Source(self.folder / upload / "content", names)]
        return [Source(self.folder / upload / str(place), name, "/" in name) for place, name in enumerate(names)]

    def source(self, upload: str) -> Source:
        return self.sources(upload)[0]

    def title(self, uploads: Collection[str]) -> str:
        """A file's name; or how many there are, and their folder."""
        names = [source.name for upload in uploads for source in self.sources(upload)]
        folders = {name.partition("/")[0] for name in names}
        if len(names) == 1:
            return names[0]
        return counted(len(names), "file") + f" in {min(folders)}" * (len(folders) == 1)

    def remove(self, uploads: Collection[str]) -> None:
        for upload in filter(is_id, uploads):
            remove_folder(self.folder / upload)

    def remove_abandoned(self, used: Collection[str]) -> None:
        oldest = time.time() - _DAYS_KEPT_UNUSED * 86400
        self.remove(
            [id for id in ids_in(self.folder) if id not in used and (self.folder / id).stat().st_mtime < oldest]
        )
