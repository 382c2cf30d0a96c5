"""What may stand between a client and the service, on loopback."""

import contextlib
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests += 1

        def forward():
            url = self.server.upstream + self.path
            return self.server.http.request(self.command, url, content=body, headers=dict(self.headers))

        response = self.server.script(body, forward)
        self.send_response(response.status_code)
        self.send_header("content-length", str(len(response.content)))
        self.end_headers()
        self.wfile.write(response.content)

    do_GET = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def proxy(upstream, script=lambda body, forward: forward(), pem=None):
    """`script` gives each response. With `pem`, which holds a key and its certificate, it speaks TLS."""
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server,
        httpx.Client(timeout=150, trust_env=False, verify=False) as server.http,
    ):
        server.upstream, server.script, server.requests = upstream, script, 0
        server.url = f"{'https' if pem else 'http'}://127.0.0.1:{server.server_port}"
        if pem:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pem)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def self_signed(pem, name="IP:127.0.0.1"):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    arguments = ["-addext", f"subjectAltName={name}", "-keyout", "-", "-out", "-"]
    pem.write_bytes(subprocess.run([*command.split(), *arguments], check=True, capture_output=True).stdout)
    return pem
