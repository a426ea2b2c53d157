"""Uses each kind of ITT annotation through the real ittapi package."""

import ctypes
import threading

import ittapi
import ittapi.native

library = ctypes.CDLL(ittapi.native.__file__)
POINTER, TIME = ctypes.c_void_p, ctypes.c_uint64


def call(name, *arguments, result=None):
    """Calls what the package has no wrapper for, as ITT's C macros do."""
    function = POINTER.in_dll(library, f"__itt_{name}_ptr__3_0").value
    types = [ctypes.c_char_p if isinstance(argument, bytes) else type(argument) for argument in arguments]
    value = ctypes.CFUNCTYPE(result, *types)(function)(*arguments)
    return result and result(value)


class Id(ctypes.Structure):
    _fields_ = [("words", TIME * 3)]


@ittapi.task("decode", domain="pipeline")
def decode():
    with ittapi.task("résumé"):
        pass


def worker(request):
    ittapi.thread_set_name("loader")
    decode()
    request.end()


request = ittapi.overlapped_task("request")
request.begin()
thread = threading.Thread(target=worker, args=[request])
thread.start()
thread.join()

with ittapi.task("predict:classifier"), ittapi.task("layer:Linear:head"):
    pass
for _ in range(2):
    with ittapi.event("tick"):
        pass

video = call("domain_create", b"video", result=POINTER)
name = call("string_handle_create", b"scene", result=POINTER)
call("region_begin", video, Id(), Id(), name)
call("region_end", video, Id())
call("marker", video, Id(), call("string_handle_create", b"cut", result=POINTER), ctypes.c_int(1))
for _ in range(3):
    call("frame_begin_v3", video, POINTER())
    decode()
    call("frame_end_v3", video, POINTER())
call("frame_submit_v3", video, POINTER(), call("get_timestamp", result=TIME), TIME(2**64 - 1))

with ittapi.paused_region(), ittapi.task("hidden"):
    decode()
decode()
