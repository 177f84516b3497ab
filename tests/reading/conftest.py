import textwrap

import pytest

import epivane


@pytest.fixture
def write(tmp_path):
    """Save text, less its indentation, as a file."""

    def save(text, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(textwrap.dedent(text).lstrip("\n").encode(encoding))
        return path

    return save


@pytest.fixture
def read(write):
    return lambda text, **options: epivane.read(write(text), **options)


@pytest.fixture
def refusal(read):
    """The message with which some text is refused."""

    def message(text, **options):
        with pytest.raises(epivane.EpivaneError) as error:
            read(text, **options)
        return str(error.value)

    return message
