import os

import pytest

# Tiny models gain nothing from threads, and several processes share the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    """No test may read or change what the developer has taught."""
    monkeypatch.setenv("REALMWP_DATA_DIR", str(tmp_path / "user-data"))
