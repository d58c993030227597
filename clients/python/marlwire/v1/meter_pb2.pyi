from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Endpoint(_message.Message):
    __slots__ = ("name", "role", "site", "address", "outside", "tls")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    SITE_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    OUTSIDE_FIELD_NUMBER: _ClassVar[int]
    TLS_FIELD_NUMBER: _ClassVar[int]
    name: str
    role: str
    site: str
    address: str
    outside: bool
    tls: bool
    def __init__(self, name: _Optional[str] = ..., role: _Optional[str] = ..., site: _Optional[str] = ..., address: _Optional[str] = ..., outside: _Optional[bool] = ..., tls: _Optional[bool] = ...) -> None: ...

class Account(_message.Message):
    __slots__ = ("caller", "callee", "link", "method", "purpose", "calls", "failed", "rows", "request_bytes", "response_bytes", "latency")
    class LatencyEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    CALLER_FIELD_NUMBER: _ClassVar[int]
    CALLEE_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    PURPOSE_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_BYTES_FIELD_NUMBER: _ClassVar[int]
    RESPONSE_BYTES_FIELD_NUMBER: _ClassVar[int]
    LATENCY_FIELD_NUMBER: _ClassVar[int]
    caller: str
    callee: str
    link: str
    method: str
    purpose: str
    calls: int
    failed: int
    rows: int
    request_bytes: int
    response_bytes: int
    latency: _containers.ScalarMap[int, int]
    def __init__(self, caller: _Optional[str] = ..., callee: _Optional[str] = ..., link: _Optional[str] = ..., method: _Optional[str] = ..., purpose: _Optional[str] = ..., calls: _Optional[int] = ..., failed: _Optional[int] = ..., rows: _Optional[int] = ..., request_bytes: _Optional[int] = ..., response_bytes: _Optional[int] = ..., latency: _Optional[_Mapping[int, int]] = ...) -> None: ...

class ReadRequest(_message.Message):
    __slots__ = ("latency", "traffic_since")
    LATENCY_FIELD_NUMBER: _ClassVar[int]
    TRAFFIC_SINCE_FIELD_NUMBER: _ClassVar[int]
    latency: bool
    traffic_since: int
    def __init__(self, latency: _Optional[bool] = ..., traffic_since: _Optional[int] = ...) -> None: ...

class ReadResponse(_message.Message):
    __slots__ = ("made", "served", "traffic")
    MADE_FIELD_NUMBER: _ClassVar[int]
    SERVED_FIELD_NUMBER: _ClassVar[int]
    TRAFFIC_FIELD_NUMBER: _ClassVar[int]
    made: _containers.RepeatedCompositeFieldContainer[Account]
    served: _containers.RepeatedCompositeFieldContainer[Account]
    traffic: Traffic
    def __init__(self, made: _Optional[_Iterable[_Union[Account, _Mapping]]] = ..., served: _Optional[_Iterable[_Union[Account, _Mapping]]] = ..., traffic: _Optional[_Union[Traffic, _Mapping]] = ...) -> None: ...

class Traffic(_message.Message):
    __slots__ = ("seconds", "now", "epoch")
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    NOW_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    seconds: _containers.RepeatedCompositeFieldContainer[Second]
    now: int
    epoch: int
    def __init__(self, seconds: _Optional[_Iterable[_Union[Second, _Mapping]]] = ..., now: _Optional[int] = ..., epoch: _Optional[int] = ...) -> None: ...

class Second(_message.Message):
    __slots__ = ("second", "site", "sent_bytes", "received_bytes")
    SECOND_FIELD_NUMBER: _ClassVar[int]
    SITE_FIELD_NUMBER: _ClassVar[int]
    SENT_BYTES_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_BYTES_FIELD_NUMBER: _ClassVar[int]
    second: int
    site: str
    sent_bytes: int
    received_bytes: int
    def __init__(self, second: _Optional[int] = ..., site: _Optional[str] = ..., sent_bytes: _Optional[int] = ..., received_bytes: _Optional[int] = ...) -> None: ...

class ShapeRequest(_message.Message):
    __slots__ = ("settings_json", "shared_file")
    SETTINGS_JSON_FIELD_NUMBER: _ClassVar[int]
    SHARED_FILE_FIELD_NUMBER: _ClassVar[int]
    settings_json: str
    shared_file: str
    def __init__(self, settings_json: _Optional[str] = ..., shared_file: _Optional[str] = ...) -> None: ...

class ShapeResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
