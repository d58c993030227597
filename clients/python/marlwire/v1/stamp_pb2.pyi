from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Stamp(_message.Message):
    __slots__ = ("run_id", "incarnation", "request_id")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    run_id: int
    incarnation: int
    request_id: int
    def __init__(self, run_id: _Optional[int] = ..., incarnation: _Optional[int] = ..., request_id: _Optional[int] = ...) -> None: ...
