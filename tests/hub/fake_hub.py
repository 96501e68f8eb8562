"""A hub on loopback that answers as huggingface.co does, and misbehaves on request."""

import hashlib
import json
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

Request = namedtuple("Request", "method path file headers")


def etag_of(name, content):
    if name.endswith(".safetensors"):
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        path = urlsplit(self.path).path  # As a proxy, the server is given whole addresses.
        request = Request(self.command, path, unquote(path.rpartition("/")[2]), self.headers)
        self.server.requests.append(request)
        status, headers, body = self.server.respond(request)
        headers = {"Content-Length": len(body), **headers}
        if faults := self.server.faults.get((request.method, request.file)):
            status, headers, body = faults.pop(0)(status, headers, body)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_GET = do_HEAD = answer

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, respond, tls=None, host="127.0.0.1"):
        super().__init__((host, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        self.respond = respond
        self.requests = []
        self.faults = {}  # By method and file name: functions, each of which changes one answer.
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def gets(self, file):
        return [request for request in self.requests if (request.method, request.file) == ("GET", file)]


def content_answer(request, content, headers):
    if "Range" not in request.headers:
        return 200, headers, content
    start = int(request.headers["Range"].removeprefix("bytes=").removesuffix("-"))
    if start >= len(content):
        return 416, {}, b""
    return 206, {**headers, "Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"}, content[start:]


class FakeHub:
    """Holds the one model org/model. Weights are served by a second host, as large files are on the hub."""

    def __init__(self):
        self.commits = {}
        self.refs = {}
        self.site = Server(self.respond)
        self.storage = Server(self.respond_with_content, host="127.0.0.2")

    def stop(self):
        self.site.stop()
        self.storage.stop()

    def push(self, files, ref="main"):
        files = {name: c if isinstance(c, bytes) else json.dumps(c).encode() for name, c in files.items()}
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        self.commits[commit] = files
        self.refs[ref] = commit
        return commit

    def respond_with_content(self, request):
        content = self.commits[request.path.split("/")[-2]][request.file]
        return content_answer(request, content, {"ETag": '"not-the-hash"'})

    def respond(self, request):
        if request.path.startswith("/old/name/"):
            return 307, {"Location": request.path.replace("/old/name/", "/org/model/")}, b"Moved"
        if not request.path.startswith(("/org/model/resolve/", "/api/resolve-cache/")):
            return 401, {"X-Error-Code": "RepoNotFound"}, b"Invalid username or password."
        revision = unquote(request.path.split("/")[-2])
        commit = self.refs.get(revision, revision)
        if commit not in self.commits:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        headers = {"X-Repo-Commit": commit}
        content = self.commits[commit].get(request.file)
        if content is None:
            return 404, {**headers, "X-Error-Code": "EntryNotFound"}, b"Entry not found"
        etag = f'"{etag_of(request.file, content)}"'
        if request.path.startswith("/api/"):
            return content_answer(request, content, {**headers, "ETag": f"W/{etag}"})
        headers["X-Linked-ETag"] = etag
        if request.file.endswith(".safetensors"):
            location = f"{self.storage.url}/{commit}/{request.file}?signature=signed"
            return 302, {**headers, "X-Linked-Size": len(content), "Location": location}, b"Found"
        return 307, {**headers, "Location": f"/api/resolve-cache/{commit}/{request.file}"}, b"Redirect"
