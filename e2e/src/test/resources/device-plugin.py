"""A stand-in device plugin. It offers its arguments to the kubelet as nvidia.com/gpu, until its input ends."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc

FOLDER = "/var/lib/kubelet/device-plugins/"
SOCKET = "stand-in.sock"
stopping = threading.Event()


def message(*fields: bytes) -> bytes:
    """Encodes protobuf fields 1, 2 and so on. All are text or messages, and shorter than 128 bytes."""
    return b"".join(bytes([number << 3 | 2, len(value)]) + value for number, value in enumerate(fields, 1))


def list_and_watch(_request, _context):
    yield b"".join(message(message(device.encode(), b"Healthy")) for device in sys.argv[1:])
    stopping.wait()


server = grpc.server(ThreadPoolExecutor(4))
handlers = {
    "GetDevicePluginOptions": grpc.unary_unary_rpc_method_handler(lambda _request, _context: b""),
    "ListAndWatch": grpc.unary_stream_rpc_method_handler(list_and_watch),
    # The kubelet asks for one container at a time, and it gets no device files.
    "Allocate": grpc.unary_unary_rpc_method_handler(lambda _request, _context: message(b"")),
}
server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("v1beta1.DevicePlugin", handlers)])
server.add_insecure_port("unix://" + FOLDER + SOCKET)
server.start()
with grpc.insecure_channel("unix://" + FOLDER + "kubelet.sock", [("grpc.default_authority", "localhost")]) as kubelet:
    kubelet.unary_unary("/v1beta1.Registration/Register")(message(b"v1beta1", SOCKET.encode(), b"nvidia.com/gpu"))
sys.stdin.read()
os.remove(FOLDER + SOCKET)
os._exit(0)
