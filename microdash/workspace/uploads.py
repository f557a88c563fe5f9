"""Files as users sent them. They are kept with their data set, so that it can be read again in another way."""

import shutil
import time
from collections.abc import Collection
from pathlib import Path, PureWindowsPath
from typing import IO

from microdash.io import Source
from microdash.storage.archive import replacing
from microdash.workspace.files import NotFound, ids_in, is_id, new_folder, new_id, read_json, remove_folder, write_json

_DAYS_KEPT_UNUSED = 7


class Uploads:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, stream: IO[bytes], name: str) -> str:
        upload = new_id()
        with new_folder(self.folder / upload) as draft:
            with replacing(draft / "content") as file:
                shutil.copyfileobj(stream, file, 1 << 20)
            write_json(draft / "name.json", PureWindowsPath(name).name[:255] or "upload")
        return upload

    def source(self, upload: str) -> Source:
        name = read_json(self.folder / upload / "name.json") if is_id(upload) else None
        if name is None:
            raise NotFound("That upload is no longer here. Choose the file again.")
        return Source(self.folder / upload / "content", name)

    def remove(self, uploads: Collection[str]) -> None:
        for upload in filter(is_id, uploads):
            remove_folder(self.folder / upload)

    def remove_abandoned(self, used: Collection[str]) -> None:
        oldest = time.time() - _DAYS_KEPT_UNUSED * 86400
        self.remove(
            [id for id in ids_in(self.folder) if id not in used and (self.folder / id).stat().st_mtime < oldest]
        )
