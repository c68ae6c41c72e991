import pytest

from retriever_service.memory import Memory
from tests.support.bank import build


@pytest.fixture
def folder(tmp_path):
    return build(tmp_path / "memory")


@pytest.fixture
def memory(folder):
    with Memory.open(folder) as opened:
        yield opened
