import pytest

from mwp_core.answers import solved_problem
from retriever_service.build import build_memory
from retriever_service.memory import Memory
from retriever_service.training import train_vectors
from tests.support.redis_server import RedisServer

BANK = [
    ("Mia has 12 shells and finds 7 more. How many shells has she now?", "12+7"),
    ("A shelf holds 30 jars and 11 are sold. How many jars are left?", "30-11"),
    ("There are 6 crates with 9 melons in each. How many melons are there?", "6*9"),
    ("A rope of 48 metres is cut into 8 equal parts. How long is each part?", "48/8"),
    ("花坛里有26朵红花和17朵黄花，一共有多少朵花？", "26+17"),
    ("每箱装24瓶酸奶，5箱一共装多少瓶？", "24*5"),
]


@pytest.fixture(scope="session")
def memory_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("services") / "memory"
    problems = [
        solved_problem(text, expression, id=f"bank-{number}", columns={"grade": "2"})
        for number, (text, expression) in enumerate(BANK)
    ]
    build_memory(problems, folder, train_vectors([text for text, _ in BANK] * 5))
    return folder


@pytest.fixture
def memory(memory_folder, tmp_path):
    with Memory.open(memory_folder, tmp_path / "taught.sqlite", "cpu") as opened:
        yield opened


@pytest.fixture
def redis_server():
    with RedisServer() as server:
        yield server
