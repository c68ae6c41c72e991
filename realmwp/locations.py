"""Where the shipped model and memory are, and where a user's taught problems go."""

import os
from pathlib import Path

import platformdirs

SHIPPED_MODEL = Path(__file__).parent / "shipped" / "model"
SHIPPED_MEMORY = Path(__file__).parent / "shipped" / "memory"


def user_data_folder() -> Path:
    return Path(os.environ.get("REALMWP_DATA_DIR") or platformdirs.user_data_dir("realmwp"))
