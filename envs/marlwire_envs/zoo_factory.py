"""From a user's reference and keyword arguments to a game object."""

import inspect
import pkgutil
import re
import traceback
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from pettingzoo import AECEnv
from pettingzoo.utils.conversions import aec_to_parallel

from marlwire import plugins
from marlwire.errors import BadInput, unknown

TURN_BASED = "is turn-based (AEC); only simultaneous moves are supported, as in a PettingZoo ParallelEnv"


class Factory:
    """Each call makes a new copy of the game. Every failure is a one-line BadInput."""

    def __init__(self, reference: str, arguments: dict[str, Any]) -> None:
        self.reference, self.arguments = reference, arguments
        if reference.startswith("pettingzoo.mpe."):
            raise _moved(reference)
        try:
            self.function = _find(reference)
        except BadInput as error:
            raise BadInput(f"{error}{_install_hint(reference, error.__cause__)}") from error

    def __call__(self) -> Any:
        try:
            game = self.function(**self.arguments)
        except Exception as error:
            raise self._explain(error) from error
        if not isinstance(game, AECEnv):
            return game
        if not getattr(game, "metadata", {}).get("is_parallelizable"):
            raise BadInput(f"{self.reference} {TURN_BASED}")
        return aec_to_parallel(game)

    def _explain(self, error: Exception) -> BadInput:
        wrong = re.match(r"(\S+)\(\) got an unexpected keyword argument '(.+?)'", str(error))
        if wrong and wrong[2] in self.arguments:
            valid = _keywords(wrong[1], self.function, error)
            return BadInput(f"{self.reference}: {unknown('argument', wrong[2], valid)}")
        hint = _install_hint(self.reference, error)
        return BadInput(f"cannot create {self.reference}: {plugins.describe(error)}{hint}")


def _find(reference: str) -> Callable[..., Any]:
    if ":" in reference:
        function: Callable[..., Any] = plugins.load(reference)
    else:
        module = plugins.load_module(reference)
        if not hasattr(module, "parallel_env"):
            if hasattr(module, "raw_env"):
                raise BadInput(f"{reference} {TURN_BASED}")
            raise BadInput(f"{reference} has no parallel_env; name its factory, as in {reference}:make")
        function = module.parallel_env
    if not callable(function):
        raise BadInput(f"{reference} is not a function or class that makes a game")
    return function


def _keywords(callee: str, factory: Callable[..., Any], error: Exception) -> list[str]:
    """The parameters of the function named `callee`, whose call raised `error`.

    PettingZoo's factories pass `**kwargs` down, so the function is looked for where it was called.
    """
    caller, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    for value in (factory, *caller.f_locals.values(), *caller.f_globals.values()):
        constructors = (
            [vars(base).get("__init__") for base in value.__mro__] if inspect.isclass(value) else []
        )
        for function in (value, *constructors):
            if inspect.isfunction(function) and function.__qualname__ == callee:
                parameters = inspect.getfullargspec(function)
                return [name for name in parameters.args + parameters.kwonlyargs if name != "self"]
    return []


def _install_hint(reference: str, error: BaseException | None) -> str:
    if not isinstance(error, ModuleNotFoundError) or not error.name or "." in error.name:
        return ""
    if family := re.match(r"pettingzoo\.(atari|butterfly|classic|sisl)\.", reference):
        return f"; run: pip install 'pettingzoo[{family[1]}]'"
    return f"; if its package is missing, install it (usually: pip install {error.name})"


def _moved(reference: str) -> BadInput:
    games = [module.name for module in pkgutil.iter_modules(plugins.load_module("mpe2").__path__)]
    versioned = [game for game in games if re.search(r"_v\d+$", game)]
    [name] = get_close_matches(reference.split(".")[2], versioned, n=1, cutoff=0)
    return BadInput(f"pettingzoo.mpe has moved to its own package (pip install mpe2); use mpe2.{name}")
