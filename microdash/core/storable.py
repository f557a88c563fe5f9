"""What a model file may hold."""

from typing import ClassVar


class Storable:
    """A dataclass of arrays and plain values that can be saved without pickle.

    Its `kind` and the names of its fields are the file format, so the class itself can be renamed or moved freely.
    """

    kinds: ClassVar[dict[str, type["Storable"]]] = {}
    kind: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.kind = vars(cls).get("kind", cls.__name__)
        Storable.kinds[cls.kind] = cls
