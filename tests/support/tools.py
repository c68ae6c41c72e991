"""Programs that the tests run: on PATH, or where scripts/ensure-tools.sh puts them."""

import os
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS_PATH = os.pathsep.join([os.environ.get("PATH", os.defpath), str(ROOT / ".tools" / "bin")])


def find_tool(name):
    return shutil.which(name, path=TOOLS_PATH)
