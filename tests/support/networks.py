"""Small networks with random weights, and three problems to decode with them."""

from dataclasses import replace
from functools import cache

import numpy as np
import torch
from tokenizers import Tokenizer

from mwp_core.expression import parse
from mwp_core.text import read_question
from solver_service.decode.beam import beam_search
from solver_service.decode.paths import encode, with_neighbours
from solver_service.decode.trie import Tries
from solver_service.model.arrays import floats_on_host
from solver_service.model.export import save_model
from solver_service.model.folder import StoredModel
from solver_service.model.inputs import Questions, Steps
from solver_service.model.network import Network
from solver_service.model.runners.in_onnx import OnnxRunner
from solver_service.model.targets import target_tokens
from solver_service.model.tokeniser import Tokeniser
from tests.support.tiny import tiny_model

PROBLEMS = [
    ("商店有120千克苹果，卖出25%，还剩多少千克？", "120*(1-25%)"),
    ("Each box has 2 apples. How many apples are in 7 boxes and 7 more?", "2*(7+7)"),
    ("有9个，还剩多少？", "9-1"),
]
SETTINGS = {
    "quantity": {},
    "onnx": {},
    "padded": {},
    "as published": {"notation": "literal", "as_published": True},
    "baseline": {"notation": "infix", "as_published": True, "copy": False},
}


@cache
def lively_model(name):
    """Freshly initialised weights are so small that every output is nearly uniform."""
    model = tiny_model(**SETTINGS[name])
    config = replace(model.network.config, max_steps=18)
    network = Network(config).eval()
    torch.manual_seed(1)
    for weights in network.parameters():
        if weights.dim() > 1:
            torch.nn.init.normal_(weights, std=0.2)
    return replace(model, network=network)


class Bench:
    def __init__(self, model, network):
        self.network, self.notation = network, model.settings.make_notation()
        tokeniser = Tokeniser(Tokenizer.from_str(model.pieces), self.notation, network.config.window)
        self.questions = [read_question(text) for text, _ in PROBLEMS]
        self.tokens = [tokeniser.tokens(question) for question in self.questions]
        self.wordless = tokeniser.tokens(read_question("how many are left?"))
        self.expressions = [
            target_tokens(parse(expression), question, self.notation, network.config.max_steps)
            for (_, expression), question in zip(PROBLEMS, self.questions, strict=True)
        ]
        self.grammar = self.notation.grammar().as_arrays(network.array)

    def begin(self, places, neighbours=(None, 1, 2)):
        encoded = encode(self.network, self.tokens, self.expressions)
        reading = self.network.read(
            Questions.of([self.tokens[place] for place in places], self.network.array)
        )
        return with_neighbours(self.network, reading, [[z and encoded[z] for z in neighbours]] * len(places))

    def forced(self, state, expressions):
        return floats_on_host(self.network.step(state, Steps.causal(expressions, self.network.array))[0])

    def weights(self, count):
        return self.network.array(np.tile(np.float32([0, 0.7, 0.3]), (count, 1)))

    def search(self, places, width):
        return beam_search(self.network, self.grammar, self.begin(places), self.weights(len(places)), width)

    def tries(self, given):
        return Tries(self.network, self.notation.grammar(), self.begin([0, 1, 2]), self.weights(3), given)


def compiled(model, folder):
    save_model(model, folder / "model")
    return OnnxRunner(StoredModel.read(folder / "model"), threads=1)
