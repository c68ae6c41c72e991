"""`realmwp retrieve`: the solved problems most like a given one."""

import argparse
import json
from dataclasses import asdict

from mwp_core.limits import MAX_RETRIEVE_K, check_range
from mwp_core.solution import Neighbour
from realmwp.bulk import one_line
from realmwp.commands.options import Commands, add_device, add_json, add_memory
from realmwp.commands.remote import add_client_options, client_from
from realmwp.commands.server_options import add_taught


def register(commands: Commands) -> None:
    parser = commands.add_parser("retrieve", help="show the most similar solved problems")
    parser.add_argument("text", metavar="TEXT", help="a problem, in Chinese or English")
    parser.add_argument("-k", type=int, default=4, metavar="N", help="how many (default: 4)")
    add_json(parser)
    add_memory(parser)
    add_taught(parser)
    add_device(parser)
    add_client_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    check_range("k", arguments.k, 0, MAX_RETRIEVE_K)
    neighbours = _retrieve(arguments)
    if arguments.json:
        print(json.dumps({"neighbours": [asdict(it) for it in neighbours]}, ensure_ascii=False))
        return 0
    for neighbour in neighbours:
        columns = "".join(f"  {name}: {value}" for name, value in neighbour.columns.items())
        answer = f" = {neighbour.answer}" if neighbour.answer else ""
        lines = (
            f"{neighbour.score:.2f}  {neighbour.id}{columns}",
            neighbour.text,
            neighbour.expression + answer,
        )
        print(*map(one_line, lines), sep="\n      ")
    return 0


def _retrieve(arguments: argparse.Namespace) -> list[Neighbour]:
    if arguments.server:
        with client_from(arguments) as client:
            return client.retrieve(arguments.text, k=arguments.k)

    from mwp_core.quantities import read_question
    from realmwp.memories import open_memory

    read_question(arguments.text)  # A memory answers an unreadable text with nothing; this says why.
    with open_memory(arguments.memory, arguments.device, arguments.taught) as memory:
        return memory.retrieve_many([arguments.text], arguments.k).neighbours[0]
