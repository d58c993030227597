from marlwire.v1 import game_pb2 as _game_pb2
from marlwire.v1 import stamp_pb2 as _stamp_pb2
from marlwire.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Frame(_message.Message):
    __slots__ = ("views", "active", "rewards", "terminated", "metrics", "states", "pictures")
    class MetricsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _tensor_pb2.Tensor
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...
    VIEWS_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_FIELD_NUMBER: _ClassVar[int]
    REWARDS_FIELD_NUMBER: _ClassVar[int]
    TERMINATED_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    PICTURES_FIELD_NUMBER: _ClassVar[int]
    views: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.View]
    active: _tensor_pb2.Tensor
    rewards: _tensor_pb2.Tensor
    terminated: _tensor_pb2.Tensor
    metrics: _containers.MessageMap[str, _tensor_pb2.Tensor]
    states: _tensor_pb2.Tensor
    pictures: _tensor_pb2.Tensor
    def __init__(self, views: _Optional[_Iterable[_Union[_tensor_pb2.View, _Mapping]]] = ..., active: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rewards: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., terminated: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., metrics: _Optional[_Mapping[str, _tensor_pb2.Tensor]] = ..., states: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pictures: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class OpenRequest(_message.Message):
    __slots__ = ("stamp", "name", "options_json", "game", "seed")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_JSON_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    name: str
    options_json: str
    game: _game_pb2.Game
    seed: int
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., name: _Optional[str] = ..., options_json: _Optional[str] = ..., game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ..., seed: _Optional[int] = ...) -> None: ...

class OpenResponse(_message.Message):
    __slots__ = ("game",)
    GAME_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ...) -> None: ...

class History(_message.Message):
    __slots__ = ("views", "actions", "active", "rewards", "terminated")
    VIEWS_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_FIELD_NUMBER: _ClassVar[int]
    REWARDS_FIELD_NUMBER: _ClassVar[int]
    TERMINATED_FIELD_NUMBER: _ClassVar[int]
    views: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.View]
    actions: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    active: _tensor_pb2.Tensor
    rewards: _tensor_pb2.Tensor
    terminated: _tensor_pb2.Tensor
    def __init__(self, views: _Optional[_Iterable[_Union[_tensor_pb2.View, _Mapping]]] = ..., actions: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., active: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rewards: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., terminated: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ResetRequest(_message.Message):
    __slots__ = ("stamp", "batch", "rows", "seeds", "states", "history", "held_out", "report_states", "report_pictures", "seed")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    HELD_OUT_FIELD_NUMBER: _ClassVar[int]
    REPORT_STATES_FIELD_NUMBER: _ClassVar[int]
    REPORT_PICTURES_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    batch: str
    rows: _containers.RepeatedScalarFieldContainer[int]
    seeds: _tensor_pb2.Tensor
    states: _tensor_pb2.Tensor
    history: History
    held_out: bool
    report_states: bool
    report_pictures: bool
    seed: int
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., batch: _Optional[str] = ..., rows: _Optional[_Iterable[int]] = ..., seeds: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., states: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., history: _Optional[_Union[History, _Mapping]] = ..., held_out: _Optional[bool] = ..., report_states: _Optional[bool] = ..., report_pictures: _Optional[bool] = ..., seed: _Optional[int] = ...) -> None: ...

class ResetResponse(_message.Message):
    __slots__ = ("frame",)
    FRAME_FIELD_NUMBER: _ClassVar[int]
    frame: Frame
    def __init__(self, frame: _Optional[_Union[Frame, _Mapping]] = ...) -> None: ...

class StepRequest(_message.Message):
    __slots__ = ("stamp", "batch", "actions")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    batch: str
    actions: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., batch: _Optional[str] = ..., actions: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ...) -> None: ...

class StepResponse(_message.Message):
    __slots__ = ("frame",)
    FRAME_FIELD_NUMBER: _ClassVar[int]
    frame: Frame
    def __init__(self, frame: _Optional[_Union[Frame, _Mapping]] = ...) -> None: ...

class ForkRequest(_message.Message):
    __slots__ = ("stamp", "batch", "new_batch", "rows")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    NEW_BATCH_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    batch: str
    new_batch: str
    rows: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., batch: _Optional[str] = ..., new_batch: _Optional[str] = ..., rows: _Optional[_Iterable[int]] = ...) -> None: ...

class ForkResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class CloseRequest(_message.Message):
    __slots__ = ("stamp", "batch")
    STAMP_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    stamp: _stamp_pb2.Stamp
    batch: str
    def __init__(self, stamp: _Optional[_Union[_stamp_pb2.Stamp, _Mapping]] = ..., batch: _Optional[str] = ...) -> None: ...

class CloseResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
