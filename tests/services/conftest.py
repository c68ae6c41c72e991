import pytest

from retriever_service.memory import Memory
from tests.support import bank
from tests.support.redis_server import RedisServer


@pytest.fixture(scope="session")
def memory_folder(tmp_path_factory):
    return bank.build(tmp_path_factory.mktemp("services") / "memory")


@pytest.fixture
def memory(memory_folder, tmp_path):
    with Memory.open(memory_folder, tmp_path / "taught.sqlite", "cpu") as opened:
        yield opened


@pytest.fixture
def redis_server():
    with RedisServer() as server:
        yield server
