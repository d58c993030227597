from marlwire.v1 import game_pb2 as _game_pb2
from marlwire.v1 import stamp_pb2 as _stamp_pb2
from marlwire.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Ability(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ABILITY_UNSPECIFIED: _ClassVar[Ability]
    ABILITY_CONFIGURE: _ClassVar[Ability]
    ABILITY_LEARN: _ClassVar[Ability]
    ABILITY_FIT: _ClassVar[Ability]
    ABILITY_SAVE: _ClassVar[Ability]
ABILITY_UNSPECIFIED: Ability
ABILITY_CONFIGURE: Ability
ABILITY_LEARN: Ability
ABILITY_FIT: Ability
ABILITY_SAVE: Ability

class Description(_message.Message):
    __slots__ = ("name", "version", "abilities", "honours_seeds", "memory_size", "seat")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    ABILITIES_FIELD_NUMBER: _ClassVar[int]
    HONOURS_SEEDS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_SIZE_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: str
    abilities: _containers.RepeatedScalarFieldContainer[Ability]
    honours_seeds: bool
    memory_size: int
    seat: str
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ..., abilities: _Optional[_Iterable[_Union[Ability, str]]] = ..., honours_seeds: _Optional[bool] = ..., memory_size: _Optional[int] = ..., seat: _Optional[str] = ...) -> None: ...

class DescribeRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DescribeResponse(_message.Message):
    __slots__ = ("description",)
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    description: Description
    def __init__(self, description: _Optional[_Union[Description, _Mapping]] = ...) -> None: ...

class ActRequest(_message.Message):
    __slots__ = ("view", "versions", "seed", "greedy", "details", "memory")
    VIEW_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    GREEDY_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    view: _tensor_pb2.View
    versions: _containers.RepeatedScalarFieldContainer[int]
    seed: int
    greedy: bool
    details: bool
    memory: _tensor_pb2.Tensor
    def __init__(self, view: _Optional[_Union[_tensor_pb2.View, _Mapping]] = ..., versions: _Optional[_Iterable[int]] = ..., seed: _Optional[int] = ..., greedy: _Optional[bool] = ..., details: _Optional[bool] = ..., memory: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ActResponse(_message.Message):
    __slots__ = ("actions", "probabilities", "values", "memory")
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    actions: _tensor_pb2.Tensor
    probabilities: _tensor_pb2.Tensor
    values: _tensor_pb2.Tensor
    memory: _tensor_pb2.Tensor
    def __init__(self, actions: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., probabilities: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., values: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., memory: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ConfigureRequest(_message.Message):
    __slots__ = ("stamp", "seats", "index", "seed", "settings_json", "version", "start_from")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_JSON_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    START_FROM_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    seats: _containers.RepeatedCompositeFieldContainer[_game_pb2.Seat]
    index: int
    seed: int
    settings_json: str
    version: int
    start_from: int
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., seats: _Optional[_Iterable[_Union[_game_pb2.Seat, _Mapping]]] = ..., index: _Optional[int] = ..., seed: _Optional[int] = ..., settings_json: _Optional[str] = ..., version: _Optional[int] = ..., start_from: _Optional[int] = ...) -> None: ...

class ConfigureResponse(_message.Message):
    __slots__ = ("description",)
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    description: Description
    def __init__(self, description: _Optional[_Union[Description, _Mapping]] = ...) -> None: ...

class Experience(_message.Message):
    __slots__ = ("views", "actions", "active", "rewards", "terminated", "next_actions", "memory")
    VIEWS_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_FIELD_NUMBER: _ClassVar[int]
    REWARDS_FIELD_NUMBER: _ClassVar[int]
    TERMINATED_FIELD_NUMBER: _ClassVar[int]
    NEXT_ACTIONS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    views: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.View]
    actions: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    active: _tensor_pb2.Tensor
    rewards: _tensor_pb2.Tensor
    terminated: _tensor_pb2.Tensor
    next_actions: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    memory: _tensor_pb2.Tensor
    def __init__(self, views: _Optional[_Iterable[_Union[_tensor_pb2.View, _Mapping]]] = ..., actions: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., active: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rewards: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., terminated: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., next_actions: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., memory: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class LearnRequest(_message.Message):
    __slots__ = ("stamp", "experience", "progress")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    EXPERIENCE_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    experience: Experience
    progress: float
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., experience: _Optional[_Union[Experience, _Mapping]] = ..., progress: _Optional[float] = ...) -> None: ...

class LearnResponse(_message.Message):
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

class FitRequest(_message.Message):
    __slots__ = ("stamp", "view", "actions", "probabilities")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    view: _tensor_pb2.View
    actions: _tensor_pb2.Tensor
    probabilities: _tensor_pb2.Tensor
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., view: _Optional[_Union[_tensor_pb2.View, _Mapping]] = ..., actions: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., probabilities: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class FitResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class PublishRequest(_message.Message):
    __slots__ = ("stamp", "version", "release")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    RELEASE_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    version: int
    release: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., version: _Optional[int] = ..., release: _Optional[_Iterable[int]] = ...) -> None: ...

class PublishResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SaveRequest(_message.Message):
    __slots__ = ("version",)
    VERSION_FIELD_NUMBER: _ClassVar[int]
    version: int
    def __init__(self, version: _Optional[int] = ...) -> None: ...

class SaveResponse(_message.Message):
    __slots__ = ("chunk",)
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    chunk: bytes
    def __init__(self, chunk: _Optional[bytes] = ...) -> None: ...

class RestoreRequest(_message.Message):
    __slots__ = ("stamp", "version", "chunk")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    version: int
    chunk: bytes
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., version: _Optional[int] = ..., chunk: _Optional[bytes] = ...) -> None: ...

class RestoreResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SavedAgent(_message.Message):
    __slots__ = ("implementation", "learner", "versions")
    class VersionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: bytes
        def __init__(self, key: _Optional[int] = ..., value: _Optional[bytes] = ...) -> None: ...
    IMPLEMENTATION_FIELD_NUMBER: _ClassVar[int]
    LEARNER_FIELD_NUMBER: _ClassVar[int]
    VERSIONS_FIELD_NUMBER: _ClassVar[int]
    implementation: str
    learner: bytes
    versions: _containers.ScalarMap[int, bytes]
    def __init__(self, implementation: _Optional[str] = ..., learner: _Optional[bytes] = ..., versions: _Optional[_Mapping[int, bytes]] = ...) -> None: ...
