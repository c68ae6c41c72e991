"""The model that a run starts from: a pretrained BERT, random weights, or a model trained before."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from tokenizers import Tokenizer

from mwp_core.errors import ArtifactError, InputError
from solver_service.model.config import NetworkConfig
from solver_service.model.export import Model
from solver_service.model.features import FEATURE_COUNT
from solver_service.model.folder import ModelSettings
from solver_service.model.network import Network
from solver_service.model.tokeniser import QUANTITY_PIECE, Tokeniser
from trainer.confidence import priors
from trainer.data.vocabulary import count_pieces, cut_pieces
from trainer.presets import Preset

_TINY_SHAPE = {"width": 64, "heads": 4, "feed_forward": 128}
_BERT_NAMES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "attention_out": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "out_norm": "output.LayerNorm",
}
_TYPICAL_NUMBERS = "3 5 8 12 15 20 24 40 60 120"
_SYMBOL_WORDS = {"+": "plus", "-": "minus", "*": "times", "/": "divide", "^": "power"}


def new_model(preset: Preset, texts: Sequence[str], constants: list[str]) -> Model:
    """`texts` are the stretches of words that the model will be trained on."""
    if not preset.base:
        return random_model(preset, constants, count_pieces(texts, preset.vocabulary), _TINY_SHAPE)

    bert, pieces = _load_bert(preset.base)
    if preset.vocabulary:
        pieces, base_ids = cut_pieces(pieces, texts, preset.vocabulary)
    else:
        base_ids = list(range(pieces.get_vocab_size()))
        if preset.notation == "quantity":
            pieces.add_tokens([QUANTITY_PIECE])
            base_ids.append(None)
    depth = bert.config.num_hidden_layers
    preset = replace(
        preset, representation_layers=preset.representation_layers or depth - preset.analogy_layers
    )
    if preset.representation_layers + preset.analogy_layers > depth:
        raise InputError(f"{preset.base} has only {depth} layers")
    shape = {
        "width": bert.config.hidden_size,
        "heads": bert.config.num_attention_heads,
        "feed_forward": bert.config.intermediate_size,
        "norm_epsilon": bert.config.layer_norm_eps,
    }
    model = random_model(preset, constants, pieces, shape)
    network = model.network
    with torch.no_grad():
        _take_weights(network, bert, base_ids)
        _seed_new_embeddings(
            network, Tokeniser(pieces, model.settings.make_notation(), network.config.window)
        )
    return replace(model, made_from={"base": preset.base})


def with_constants(model: Model, constants: list[str]) -> Model:
    """The same model, able to generate `constants` too. They begin with the ones it knows."""
    added = len(constants) - len(model.settings.constants)
    network = Network(replace(model.network.config, symbols=model.network.config.symbols + added))
    weights = model.network.state_dict()
    # A new constant starts out as the rarest known one, and a little less likely.
    for name, shift in (("targets.weight", 0), ("generator.weight", 0), ("generator.bias", -1)):
        weights[name] = torch.cat(
            [weights[name], (weights[name][-1:] + shift).repeat_interleave(added, dim=0)]
        )
    network.load_state_dict(weights)
    return replace(model, network=network, settings=replace(model.settings, constants=constants))


def random_model(preset: Preset, constants: list[str], pieces: Tokenizer, shape: dict[str, Any]) -> Model:
    settings = ModelSettings(
        notation=preset.notation,
        constants=constants if preset.notation == "quantity" else [],
        normalise=preset.normalise,
        k=preset.k if preset.memory else 0,
        beam=preset.beam,
        temperature=preset.temperature,
        int8=preset.int8,
        most_attended=preset.most_attended,
        ranking={} if preset.as_published else priors.RANKING,
        calibration={} if preset.as_published else priors.CALIBRATION,
    )
    notation = settings.make_notation()
    config = NetworkConfig(
        **shape,
        representation_layers=preset.representation_layers,
        analogy_layers=preset.analogy_layers,
        words=pieces.get_vocab_size(),
        symbols=len(notation.symbols),
        slots=notation.slots,
        features=FEATURE_COUNT,
        max_steps=64 if notation.slots else 128,
        copy=preset.copy,
        reads_copied=not preset.as_published,
        question_sees_neighbour=preset.as_published,
    )
    torch.manual_seed(preset.recipe.seed)
    network = Network(config)
    network.initialise()
    return Model(network, settings, pieces.to_str())


def _load_bert(name: str) -> tuple[Any, Tokenizer]:
    import transformers

    transformers.logging.set_verbosity_error()
    try:
        if transformers.AutoConfig.from_pretrained(name).model_type != "bert":
            raise InputError(f"the base model must be a BERT, and {name} is not")
        bert = transformers.BertModel.from_pretrained(name, add_pooling_layer=False)
        pieces = Tokenizer.from_str(
            transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str()
        )
    except OSError as error:
        raise ArtifactError(
            f"the base model {name} cannot be loaded: {str(error).splitlines()[0]}"
        ) from error
    pieces.no_truncation()
    pieces.no_padding()
    return bert, pieces


def _take_weights(network: Network, bert: Any, base_ids: Sequence[int | None]) -> None:
    embeddings = bert.embeddings
    known = [place for place, base_id in enumerate(base_ids) if base_id is not None]
    network.words.weight[known] = embeddings.word_embeddings.weight[[base_ids[place] for place in known]]
    window, positions = network.config.window, embeddings.position_embeddings.weight
    network.positions.weight[:window] = positions[:window]
    # A sentence's first positions are better trained than those past the window.
    network.positions.weight[window:] = positions[: network.config.max_steps]
    network.segments.weight.copy_(embeddings.token_type_embeddings.weight[:2])
    network.embedding_norm.load_state_dict(embeddings.LayerNorm.state_dict())
    for layer, pretrained in zip(network.layers, bert.encoder.layer, strict=False):
        for ours, theirs in _BERT_NAMES.items():
            layer.get_submodule(ours).load_state_dict(pretrained.get_submodule(theirs).state_dict())


def _seed_new_embeddings(network: Network, tokeniser: Tokeniser) -> None:
    """Start each new token near words that the base model knows."""

    def meaning(text: str) -> torch.Tensor:
        return network.words.weight[tokeniser.word_ids(text) or [tokeniser.unknown]].mean(dim=0)

    notation, number = tokeniser.notation, meaning(_TYPICAL_NUMBERS)
    if (quantity := tokeniser.pieces.token_to_id(QUANTITY_PIECE)) is not None:
        network.words.weight[quantity] = number
    network.targets.weight[: notation.slots] += number
    for symbol, token in notation.ids.items():
        network.targets.weight[token] += meaning(_SYMBOL_WORDS.get(symbol, symbol.strip("<>#")))
