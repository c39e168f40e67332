"""Real proxies on loopback. Each connects only to the test's own servers, whatever it is asked for.

with HttpProxy({"site.test:443": site}) as proxy:
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
"""

import contextlib
import select
import socket
import threading
from base64 import b64encode
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import quote, urlsplit


class _Proxy(ThreadingTCPServer):
    """`servers` maps "host:port" to a test's Server. `asked` lists each "host:port" that was asked for."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, servers=None, login=None, tls=None):
        super().__init__(("127.0.0.1", 0), self.handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.servers, self.login, self.asked = servers or {}, login, []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        userinfo = f"{login[0]}:{quote(login[1], safe='')}@" if login else ""
        self.url = f"{'https' if tls else self.scheme}://{userinfo}{self.address}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(StreamRequestHandler):
    # Nothing may stay in a buffer when the relaying begins.
    rbufsize = 0

    def find(self, target):
        self.server.asked.append(target)
        return self.server.servers.get(target)

    def relay(self, server, first=b""):
        with socket.create_connection(("127.0.0.1", server.port)) as far, contextlib.suppress(OSError):
            far.sendall(first)
            other = {far: self.connection, self.connection: far}
            while data := (end := select.select(list(other), [], [])[0][0]).recv(65536):
                other[end].sendall(data)


class _Http(_Relay):
    def handle(self):
        lines = []
        while line := self.rfile.readline().strip():
            lines.append(line)
        if not lines:
            return None
        method, target, _ = lines[0].decode().split()
        own = [line for line in lines if line.lower().startswith(b"proxy-authorization:")]
        login = self.server.login
        if login and [line.split()[-1] for line in own] != [b64encode(":".join(login).encode())]:
            return self.answer("407 Proxy Authentication Required")
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if not (server := self.find(f"{url.hostname}:{url.port or 80}")):
            return self.answer("403 Forbidden")
        if method == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            return self.relay(server)
        start = f"{method} {url.path}?{url.query} HTTP/1.1".encode()
        return self.relay(server, b"\r\n".join([start, *(x for x in lines[1:] if x not in own), b"", b""]))

    def answer(self, status):
        self.wfile.write(f"HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())


class _Socks(_Relay):
    """RFC 1928, with the passwords of RFC 1929."""

    def handle(self):
        if not self.admits():
            return
        kind = self.rfile.read(4)[3]
        host = self.counted().decode() if kind == 3 else socket.inet_ntoa(self.rfile.read(4))
        server = self.find(f"{host}:{int.from_bytes(self.rfile.read(2))}")
        self.wfile.write(bytes([5, 0 if server else 2, 0, 1, 0, 0, 0, 0, 0, 0]))
        if server:
            self.relay(server)

    def admits(self):
        self.rfile.read(1)
        method = 2 if self.server.login else 0
        if method not in self.counted():
            self.wfile.write(b"\x05\xff")
            return False
        self.wfile.write(bytes([5, method]))
        if not method:
            return True
        self.rfile.read(1)
        right = (self.counted().decode(), self.counted().decode()) == self.server.login
        self.wfile.write(bytes([1, not right]))
        return right

    def counted(self):
        return self.rfile.read(self.rfile.read(1)[0])


class HttpProxy(_Proxy):
    scheme, handler = "http", _Http


class SocksProxy(_Proxy):
    scheme, handler = "socks5", _Socks
