import pytest

from microdash.io import read


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def load(write):
    """Read a matrix and a sample sheet that are given as their content."""

    def load(matrix, sheet=None, name="matrix.csv", **options):
        return read(write(name, matrix), None if sheet is None else write("sheet.csv", sheet), **options)

    return load
