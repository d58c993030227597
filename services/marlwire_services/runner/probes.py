"""Asking a real partner about recent states. The answers measure its model first, and then train it."""

from dataclasses import replace

import numpy as np

from marlwire.agent import Query
from marlwire.data import Answer, Array, Lesson, View
from marlwire.seeds import derive
from marlwire_services.experiment.settings import RunnerSettings
from marlwire_services.learning import model_error
from marlwire_services.runner.lineup import Real
from marlwire_services.runner.models import Model

MODEL_DRAWS = 4
OVERHEARD_ROWS = 1024


async def probe(
    model: Model,
    real: Real,
    views: list[View],
    active: Array,
    states: int,
    seed: int,
    settings: RunnerSettings,
) -> tuple[float | None, bool]:
    """The model's error, if there was anything to measure it with, and whether it has learned.

    `views` and `active` are [T, B, ...].
    """
    rng, space = np.random.default_rng(seed), real.client.seat.action_space
    overheard = model.take_overheard(real.id, OVERHEARD_ROWS, rng)
    lessons, error = [overheard] if overheard else [], None
    active = active[..., model.partner]
    if states and active.any():
        places = _choose(active, states, real.memory_size > 0, rng)
        query = Query(views[model.partner][places], seed, details=settings.probabilities)
        answers = [await _ask(real, query, places)]
        if answers[0].probabilities is None or not settings.probabilities:
            answers = [Answer(answers[0].actions), await _ask(real, query.part(slice(None), 1), places)]
        shown = model.shown(views)[places]
        error = await _measure(model, real, shown, answers, derive(seed, "model"))
        actions = np.concatenate([answer.actions for answer in answers])
        lessons.append(
            Lesson(View.combine([shown] * len(answers), np.concatenate), actions, answers[0].probabilities)
        )
    elif overheard:
        guess = await model.ask(Query(overheard.view, seed, greedy=True), real.model_version, "probe")
        error = model_error.mismatch(space, guess.actions, overheard.actions)
    if taught := bool(lessons) and settings.fit:
        await model.teach(real.model_version, lessons)
    return error, taught


def _choose(active: Array, states: int, recurrent: bool, rng: np.random.Generator) -> tuple[Array, Array]:
    """Steps and episodes. A recurrent partner must see an episode from its start, so it gets whole ones."""
    steps, episodes = np.nonzero(active)
    if recurrent:
        order = np.argsort(rng.permutation(active.shape[1])[episodes], kind="stable")
    else:
        order = rng.permutation(len(steps))
    return steps[order[:states]], episodes[order[:states]]


async def _ask(real: Real, query: Query, places: tuple[Array, Array]) -> Answer:
    if not real.memory_size:
        return await real.ask(query, "probe")
    steps, episodes = places
    memory, answers = np.zeros((episodes.max() + 1, real.memory_size), np.float32), []
    for step in np.unique(steps).tolist():
        rows = steps == step
        answers.append(
            await real.ask(replace(query.part(rows, step), memory=memory[episodes[rows]]), "probe")
        )
        memory[episodes[rows]] = answers[-1].memory
    return Answer.join(answers, steps.argsort(kind="stable").argsort())


async def _measure(model: Model, real: Real, shown: View, answers: list[Answer], seed: int) -> float:
    space, known = model.client.seat.action_space, answers[0].probabilities
    if known is not None:
        guess = await model.ask(Query(shown, seed, details=True), real.model_version, "probe")
        if guess.probabilities is not None:
            return model_error.total_variation(space, known, guess.probabilities)
    query = Query(View.combine([shown] * MODEL_DRAWS, np.concatenate), seed)
    draws = np.split((await model.ask(query, real.model_version, "probe")).actions, MODEL_DRAWS)
    if known is None:
        return model_error.energy_distance(space, [answer.actions for answer in answers], draws)
    return model_error.distance_to_probabilities(space, known, draws)
