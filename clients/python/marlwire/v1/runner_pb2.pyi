from marlwire.v1 import agent_pb2 as _agent_pb2
from marlwire.v1 import game_pb2 as _game_pb2
from marlwire.v1 import meter_pb2 as _meter_pb2
from marlwire.v1 import stamp_pb2 as _stamp_pb2
from marlwire.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Start(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    START_UNSPECIFIED: _ClassVar[Start]
    START_RESET: _ClassVar[Start]
    START_CONTINUE: _ClassVar[Start]
    START_REPLAY: _ClassVar[Start]
    START_RECENT: _ClassVar[Start]
    START_FIRST: _ClassVar[Start]
    START_ANEW: _ClassVar[Start]
START_UNSPECIFIED: Start
START_RESET: Start
START_CONTINUE: Start
START_REPLAY: Start
START_RECENT: Start
START_FIRST: Start
START_ANEW: Start

class Member(_message.Message):
    __slots__ = ("agent", "version", "memory_size", "id", "weight", "model_version", "horizon")
    AGENT_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    MEMORY_SIZE_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    HORIZON_FIELD_NUMBER: _ClassVar[int]
    agent: _meter_pb2.Endpoint
    version: int
    memory_size: int
    id: int
    weight: float
    model_version: int
    horizon: int
    def __init__(self, agent: _Optional[_Union[_meter_pb2.Endpoint, _Mapping]] = ..., version: _Optional[int] = ..., memory_size: _Optional[int] = ..., id: _Optional[int] = ..., weight: _Optional[float] = ..., model_version: _Optional[int] = ..., horizon: _Optional[int] = ...) -> None: ...

class Player(_message.Message):
    __slots__ = ("members", "picks")
    MEMBERS_FIELD_NUMBER: _ClassVar[int]
    PICKS_FIELD_NUMBER: _ClassVar[int]
    members: _containers.RepeatedCompositeFieldContainer[Member]
    picks: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, members: _Optional[_Iterable[_Union[Member, _Mapping]]] = ..., picks: _Optional[_Iterable[int]] = ...) -> None: ...

class AssignRequest(_message.Message):
    __slots__ = ("stamp", "runner", "game", "ego", "world", "models", "settings_json", "world_model")
    class ModelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: _meter_pb2.Endpoint
        def __init__(self, key: _Optional[int] = ..., value: _Optional[_Union[_meter_pb2.Endpoint, _Mapping]] = ...) -> None: ...
    STAMP_FIELD_NUMBER: _ClassVar[int]
    RUNNER_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    EGO_FIELD_NUMBER: _ClassVar[int]
    WORLD_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_JSON_FIELD_NUMBER: _ClassVar[int]
    WORLD_MODEL_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    runner: _meter_pb2.Endpoint
    game: _game_pb2.Game
    ego: int
    world: _meter_pb2.Endpoint
    models: _containers.MessageMap[int, _meter_pb2.Endpoint]
    settings_json: str
    world_model: _meter_pb2.Endpoint
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., runner: _Optional[_Union[_meter_pb2.Endpoint, _Mapping]] = ..., game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ..., ego: _Optional[int] = ..., world: _Optional[_Union[_meter_pb2.Endpoint, _Mapping]] = ..., models: _Optional[_Mapping[int, _meter_pb2.Endpoint]] = ..., settings_json: _Optional[str] = ..., world_model: _Optional[_Union[_meter_pb2.Endpoint, _Mapping]] = ...) -> None: ...

class AssignResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class PlayRequest(_message.Message):
    __slots__ = ("stamp", "players", "purpose", "episodes", "steps", "start", "seed", "greedy", "search", "recipients", "keep_states", "learn", "film")
    class RecipientsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: _meter_pb2.Endpoint
        def __init__(self, key: _Optional[int] = ..., value: _Optional[_Union[_meter_pb2.Endpoint, _Mapping]] = ...) -> None: ...
    STAMP_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    PURPOSE_FIELD_NUMBER: _ClassVar[int]
    EPISODES_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    GREEDY_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    RECIPIENTS_FIELD_NUMBER: _ClassVar[int]
    KEEP_STATES_FIELD_NUMBER: _ClassVar[int]
    LEARN_FIELD_NUMBER: _ClassVar[int]
    FILM_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    players: _containers.RepeatedCompositeFieldContainer[Player]
    purpose: str
    episodes: int
    steps: int
    start: Start
    seed: int
    greedy: bool
    search: int
    recipients: _containers.MessageMap[int, _meter_pb2.Endpoint]
    keep_states: bool
    learn: bool
    film: bool
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., players: _Optional[_Iterable[_Union[Player, _Mapping]]] = ..., purpose: _Optional[str] = ..., episodes: _Optional[int] = ..., steps: _Optional[int] = ..., start: _Optional[_Union[Start, str]] = ..., seed: _Optional[int] = ..., greedy: _Optional[bool] = ..., search: _Optional[int] = ..., recipients: _Optional[_Mapping[int, _meter_pb2.Endpoint]] = ..., keep_states: _Optional[bool] = ..., learn: _Optional[bool] = ..., film: _Optional[bool] = ...) -> None: ...

class PlayResponse(_message.Message):
    __slots__ = ("returns", "metrics", "score", "pictures")
    class MetricsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    RETURNS_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    PICTURES_FIELD_NUMBER: _ClassVar[int]
    returns: _tensor_pb2.Tensor
    metrics: _containers.ScalarMap[str, float]
    score: float
    pictures: _tensor_pb2.Tensor
    def __init__(self, returns: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., metrics: _Optional[_Mapping[str, float]] = ..., score: _Optional[float] = ..., pictures: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class DeliverRequest(_message.Message):
    __slots__ = ("stamp", "experience", "states", "learn", "profiles", "rewards", "terminated")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    EXPERIENCE_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    LEARN_FIELD_NUMBER: _ClassVar[int]
    PROFILES_FIELD_NUMBER: _ClassVar[int]
    REWARDS_FIELD_NUMBER: _ClassVar[int]
    TERMINATED_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    experience: _agent_pb2.Experience
    states: _tensor_pb2.Tensor
    learn: bool
    profiles: _tensor_pb2.Tensor
    rewards: _tensor_pb2.Tensor
    terminated: _tensor_pb2.Tensor
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., experience: _Optional[_Union[_agent_pb2.Experience, _Mapping]] = ..., states: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., learn: _Optional[bool] = ..., profiles: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rewards: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., terminated: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class DeliverResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ProbeRequest(_message.Message):
    __slots__ = ("stamp", "players", "states", "seed")
    class StatesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    STAMP_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    players: _containers.RepeatedCompositeFieldContainer[Player]
    states: _containers.ScalarMap[int, int]
    seed: int
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., players: _Optional[_Iterable[_Union[Player, _Mapping]]] = ..., states: _Optional[_Mapping[int, int]] = ..., seed: _Optional[int] = ...) -> None: ...

class ProbeResponse(_message.Message):
    __slots__ = ("errors", "taught")
    class ErrorsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: float
        def __init__(self, key: _Optional[int] = ..., value: _Optional[float] = ...) -> None: ...
    ERRORS_FIELD_NUMBER: _ClassVar[int]
    TAUGHT_FIELD_NUMBER: _ClassVar[int]
    errors: _containers.ScalarMap[int, float]
    taught: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, errors: _Optional[_Mapping[int, float]] = ..., taught: _Optional[_Iterable[int]] = ...) -> None: ...

class RefitRequest(_message.Message):
    __slots__ = ("stamp", "updates", "seed", "measure", "profile")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    UPDATES_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    MEASURE_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    updates: int
    seed: int
    measure: bool
    profile: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., updates: _Optional[int] = ..., seed: _Optional[int] = ..., measure: _Optional[bool] = ..., profile: _Optional[_Iterable[int]] = ...) -> None: ...

class RefitResponse(_message.Message):
    __slots__ = ("figures",)
    class FiguresEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    figures: _containers.ScalarMap[str, float]
    def __init__(self, figures: _Optional[_Mapping[str, float]] = ...) -> None: ...

class TrainRequest(_message.Message):
    __slots__ = ("stamp", "players", "progress", "transitions", "seed", "release")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    TRANSITIONS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    RELEASE_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    players: _containers.RepeatedCompositeFieldContainer[Player]
    progress: float
    transitions: int
    seed: int
    release: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., players: _Optional[_Iterable[_Union[Player, _Mapping]]] = ..., progress: _Optional[float] = ..., transitions: _Optional[int] = ..., seed: _Optional[int] = ..., release: _Optional[_Iterable[int]] = ...) -> None: ...

class TrainResponse(_message.Message):
    __slots__ = ("figures",)
    class FiguresEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    figures: _containers.ScalarMap[str, float]
    def __init__(self, figures: _Optional[_Mapping[str, float]] = ...) -> None: ...
