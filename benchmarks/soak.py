"""Does any service's memory grow under a steady mixed load? `python -m benchmarks.soak [--seconds 600]`.

Starts the three services and Redis on loopback, and samples each service's resident size. The first third
of the run is warm-up. The exit status is 1 if a call failed, or a service's last third is more than 2% above
its middle third.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from realmwp.client import Client, DeadlineError
from tests.support.cluster import Cluster, SteadyLoad

SAMPLES = 60
ALLOWED_GROWTH = 0.02
WORDINGS = (
    "A farmer picks {} pears and sells {} of them. How many pears are left?",
    "A hall has {} rows of chairs with {} chairs in each row. How many chairs does it have?",
    "仓库里有{}袋大米，又运来{}袋，现在一共有多少袋？",
    "一条路长{}米，工程队每天修{}米，修了3天后还剩多少米没有修？",
)


def problem(number: int) -> str:
    return WORDINGS[number % len(WORDINGS)].format(number + 200, 2 + number % 47)


def one_call(client: Client, impatient: Client, number: int) -> str:
    """Mostly new problems, with every other kind of request mixed in. Returns the kind."""
    match number % 20:
        case 0:
            client.solve_many([*(problem(number * 100 + place) for place in range(7)), ""])
            return "batch"
        case 1:
            with suppress(DeadlineError):
                impatient.solve(problem(number))
            return "abandoned"
        case 2 if number % 200 == 2:
            client.forget(client.remember(problem(number), f"{number + 200}-1"))
            return "taught and forgotten"
        case 3 | 4:
            client.retrieve(problem(number))
            return "retrieved"
        case turn:
            return "cached" if client.solve(problem(turn if turn < 10 else number)).cached else "solved"


def growth(sizes: list[float]) -> dict[str, float]:
    third = len(sizes) // 3
    middle, last = statistics.median(sizes[third:-third]), statistics.median(sizes[-third:])
    return {
        "middle_third_mb": round(middle, 1),
        "last_third_mb": round(last, 1),
        "growth": round(last / middle - 1, 4),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--model", type=Path, help="default: the shipped one")
    parser.add_argument("--memory", type=Path, help="default: the starter memory")
    arguments = parser.parse_args()
    model, memory = (path and path.resolve() for path in (arguments.model, arguments.memory))
    with (
        tempfile.TemporaryDirectory() as folder,
        Cluster(Path(folder), model, memory) as cluster,
        cluster.client() as client,
        cluster.client(timeout=0.01) as impatient,
        SteadyLoad(lambda number: one_call(client, impatient, number), threads=8) as load,
    ):
        sizes: dict[str, list[float]] = {service.kind: [] for service in cluster.services}
        for _ in range(SAMPLES):
            time.sleep(arguments.seconds / SAMPLES)
            for service in cluster.services:
                sizes[service.kind].append(service.resident_megabytes())
    services = {kind: growth(series) for kind, series in sizes.items()}
    report = {
        "seconds": arguments.seconds,
        "calls": Counter(load.results),
        "failed": Counter(map(str, load.errors)),
    }
    print(json.dumps(report | services, indent=2))
    return int(bool(load.errors) or any(each["growth"] > ALLOWED_GROWTH for each in services.values()))


if __name__ == "__main__":
    sys.exit(main())
