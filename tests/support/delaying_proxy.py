"""A TCP proxy on loopback that stands for a long link, and counts its round trips."""

import queue
import socket
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass


@dataclass
class Traffic:
    """`trips` is the longest chain of round trips, so connections side by side count once."""

    trips: int = 0
    connections: int = 0
    bytes_down: int = 0


class DelayingProxy:
    """Forwards `port` to `target_port`. A round trip takes `delay` seconds, and so does connecting.

    Trips are counted by cause, not by the clock: what a client sends is one trip further than the
    last reply that it had. Bandwidth is not limited.
    """

    def __init__(self, target_port, delay=0.0):
        self.delay = delay
        self._target_port = target_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._links = []
        self._bytes_down = 0
        _start(self._accept)

    @contextmanager
    def counting(self):
        traffic = Traffic()
        before = self._furthest(self._links)
        for link in self._links:
            link.answered = before  # One that stays open starts level with the others.
        connections, size = len(self._links), self._bytes_down
        yield traffic
        traffic.trips = self._furthest(self._links) - before
        traffic.connections = len(self._links) - connections
        traffic.bytes_down = self._bytes_down - size

    @property
    def open_connections(self):
        return sum(link.is_open for link in self._links)

    def close(self):
        for end in (self._listener, *(link.client for link in self._links)):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    @staticmethod
    def _furthest(links):
        return max((link.answered for link in links), default=0)

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                finished = self._furthest(link for link in self._links if not link.is_open)
                link = _Link(client, asked=finished + 1, answered=finished + 1)
                self._links.append(link)
                _start(self._serve, link)

    def _serve(self, link):
        time.sleep(self.delay)
        with link.client, socket.create_connection(("127.0.0.1", self._target_port)) as server:
            for end in (link.client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            upward = _start(self._carry_up, link, server)
            self._carry_down(link, server)
            upward.join()

    def _carry_up(self, link, server):
        def stamp(data):
            link.is_open = bool(data)
            return link.answered + 1

        for trip, data in self._delayed(link.client, stamp):
            link.asked = trip
            _pass_on(server, data)

    def _carry_down(self, link, server):
        for trip, data in self._delayed(server, lambda _: link.asked):
            if data and link.is_open:
                link.answered = max(link.answered, trip)
                self._bytes_down += len(data)
            _pass_on(link.client, data)

    def _delayed(self, source, stamp):
        """Yield each chunk half a trip after it came, with its stamp. The last one is empty."""
        chunks = queue.SimpleQueue()

        def receive():
            data = True
            while data:
                try:
                    data = source.recv(1 << 16)
                except OSError:
                    data = b""
                chunks.put((time.monotonic() + self.delay / 2, stamp(data), data))

        _start(receive)
        data = True
        while data:
            due, trip, data = chunks.get()
            time.sleep(max(0, due - time.monotonic()))
            yield trip, data


@dataclass
class _Link:
    """`asked` is the last trip that reached the server, and `answered` the last that came back."""

    client: socket.socket
    asked: int
    answered: int
    is_open: bool = True


def _pass_on(destination, data):
    with suppress(OSError):
        if data:
            destination.sendall(data)
        else:
            destination.shutdown(socket.SHUT_WR)


def _start(work, *arguments):
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
