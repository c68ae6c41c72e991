#!/bin/sh
# Gets the programs that the tests need and that are not on PATH, into .tools/bin.
# redis-server and Chromium are required. Without buf the protos are not linted, and without kubectl
# the manifests are not checked.
set -eu
tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"
mkdir -p "$tools/bin"
PATH="$PATH:$tools/bin"

have() { command -v "$1" >/dev/null 2>&1; }

# The program, and its package if that has another name.
from_conda_forge() {
    have micromamba || return 1
    echo "Getting $1 from conda-forge" >&2
    micromamba create --yes --quiet --prefix "$tools/$1" --override-channels --channel conda-forge "${2:-$1}" >&2 &&
        ln -sf "../$1/bin/$1" "$tools/bin/$1"
}

from_apt() {
    have apt-get && [ "$(id -u)" = 0 ] || return 1
    echo "Getting $1 with apt" >&2
    apt-get update -qq >&2 &&
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$1" >&2
}

# The redis-server package would also start a system service. The program itself is in redis-tools,
# and acts as the server when it is called by that name.
redis_from_apt() {
    from_apt redis-tools && ln -sf "$(command -v redis-check-rdb)" "$tools/bin/redis-server"
}

# The names that tests/support/browser.py looks for.
have_chromium() { have chromium || have chromium-browser || have google-chrome; }

# Needs no root. A script stands for the program, which on macOS cannot be run through a link.
chromium_from_playwright() (
    python="$tools/../.venv/bin/python"
    export PLAYWRIGHT_BROWSERS_PATH="$tools/playwright"
    echo "Getting Chromium with Playwright" >&2
    "$python" -m playwright install --no-shell chromium >&2 &&
        program=$("$python" -c 'from playwright.sync_api import sync_playwright
with sync_playwright() as playwright: print(playwright.chromium.executable_path)') &&
        printf '#!/bin/sh\nexec "%s" "$@"\n' "$program" >"$tools/bin/chromium" &&
        chmod +x "$tools/bin/chromium"
)

have redis-server || from_conda_forge redis-server || redis_from_apt || {
    echo "The tests need redis-server. Install it (sudo apt install redis-server, or brew install redis)," \
        "or install micromamba, and run this again." >&2
    exit 1
}

have_chromium || { from_apt chromium && have_chromium; } || chromium_from_playwright || {
    echo "The tests need Chromium or Chrome on PATH. Install one (sudo apt install chromium), and run this again." >&2
    exit 1
}

have buf || from_conda_forge buf ||
    echo "buf is not installed and could not be fetched, so 'buf lint' will not run." >&2

# A kubectl on PATH comes second: some are wrappers that ask a cluster which release to run.
[ -x "$tools/bin/kubectl" ] || from_conda_forge kubectl kubernetes-client || have kubectl ||
    echo "kubectl is not installed and could not be fetched, so the manifests' tests will be skipped." >&2
