"""A running muster spectra, and clients of its three protocols, written from their descriptions.

The environment gives the program, with any launcher before it, in MUSTER_COMMAND.
"""

import ctypes
import http.client
import json
import os
import re
import shlex
import socket
import struct
import subprocess
import time
import zlib
from urllib.parse import urlencode

HEADER_BYTES = 5_600_000
libc = ctypes.CDLL(None)
libc.shmat.restype = ctypes.c_void_p


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Server:
    def __init__(self, *options, port=0):
        # Open MPI's default, which leaves a rank the time to clean up.
        command = os.environ["MUSTER_COMMAND"].replace("sigkill_timeout=0", "sigkill_timeout=1")
        words = [*shlex.split(command), "spectra", *options, "--http", str(port), "--mirror", "0"]
        self.process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        said = ""
        for line in self.process.stderr:
            said += line
            if "serving" in line:
                break
        self.mirror_port, self.port = map(int, re.search(r"port (\d+)\n.*:(\d+)/", said, re.DOTALL).groups())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.process.terminate()
            self.process.communicate(timeout=60)

    def raw(self, target, headers={}, method="GET"):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, target, headers=headers)
        response = connection.getresponse()
        body = response.read()
        connection.close()
        if response.getheader("Content-Encoding") == "deflate":
            body = zlib.decompress(body, -15)
            assert len(body) == int(response.getheader("Uncompressed-Length"))
        return response, body

    def reply(self, route, **query):
        response, body = self.raw(f"/spectcl/{route}?{urlencode(query, doseq=True)}")
        assert response.status == 200, (route, body)
        return json.loads(body)

    def get(self, route, **query):
        reply = self.reply(route, **query)
        assert reply["status"] == "OK", (route, reply)
        return reply.get("detail")

    def await_run(self):
        until(lambda: self.get("shmem/variables")["RunState"] == "0")

    def channels(self, name):
        return {(c["x"], c.get("y", 0)): c["v"] for c in self.get("spectrum/contents", name=name)["channels"]}


def segment_id(key):
    return libc.shmget(struct.unpack("i", key.encode())[0], 0, 0)


def read_segment(key, area_bytes):
    assert libc.shmget(struct.unpack("i", key.encode())[0], HEADER_BYTES + area_bytes + 8192, 0) >= 0
    address = libc.shmat(segment_id(key), None, 0o10000)
    memory = ctypes.string_at(address, HEADER_BYTES + area_bytes)
    libc.shmdt(ctypes.c_void_p(address))
    return memory


def spectra_in(memory):
    """By name: the limits, the over- and underflows, and the channels with counts."""
    found = {}
    for slot, kind in enumerate(struct.unpack_from("10000I", memory, 2_680_000)):
        if kind == 0:
            continue
        width, height = struct.unpack_from("II", memory, 8 * slot)
        code = " BHHII"[kind]
        assert (height > 0) == (kind in (1, 3, 5))
        start = HEADER_BYTES + struct.unpack_from("I", memory, 2_640_000 + 4 * slot)[0] * struct.calcsize(code)
        cells = struct.unpack_from(f"{width * max(height, 1)}{code}", memory, start)
        channels = {(x, y): count for y in range(max(height - 2, 1)) for x in range(width - 2)
                    if (count := cells[x + 1 + (y + 1) * width * (height > 0)])}
        name = memory[80_000 + 128 * slot:][:128].rstrip(b"\0").decode()
        found[name] = (struct.unpack_from("4f", memory, 2_720_000 + 272 * slot),
                       struct.unpack_from("4I", memory, 5_440_000 + 16 * slot), channels)
    return found


class Mirror:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.stream = self.socket.makefile("rb")
        self.memory = b""

    def send(self, kind, body=b""):
        self.socket.sendall(struct.pack("II", 8 + len(body), kind) + body)

    def update(self):
        """Returns the type of the reply."""
        self.send(2)
        size, kind = struct.unpack("II", self.stream.read(8))
        self.memory = (b"" if kind == 3 else self.memory[:HEADER_BYTES]) + self.stream.read(size - 8)
        return kind

    def is_closed(self):
        try:
            return self.stream.read(1) == b""
        except ConnectionResetError:
            return True

    def close(self):
        self.stream.close()
        self.socket.close()
