"""Object stores on loopback. Each gives the variables that lead clients to it, and to no other."""

import logging
import os
import threading
from contextlib import contextmanager
from datetime import datetime
from email.utils import format_datetime
from functools import partial
from http.server import ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

from gcp_storage_emulator import server as gcs
from gcp_storage_emulator.handlers.buckets import create_bucket
from gcp_storage_emulator.storage import Storage
from moto.server import create_backend_app
from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server

BUCKET, PREFIX = "studio", "teams/story"
KEY, REGION = "storyteam", "eu-north-1"
CLOUD_VARIABLES = ("AWS_", "AZURE_", "GOOGLE_", "STORAGE_EMULATOR_")


@contextmanager
def serving(server):
    thread = threading.Thread(target=server.serve_forever)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        thread.join()
        server.server_close()


class GuardedS3:
    """moto, behind the policy of a user with rights to one prefix of a bucket in one region."""

    def __init__(self):
        self.refused = []
        self.before_answer = lambda request: None
        self._moto = create_backend_app("s3")
        self.put("", "")

    def put(self, key, content):
        """As the bucket's owner."""
        options = {"base_url": "http://127.0.0.1", "headers": {"Authorization": "owner"}}
        answer = self._moto.test_client().put(f"/{BUCKET}/{key}", data=content, **options)
        assert answer.status_code == 200

    def __call__(self, environ, start_response):
        request = Request(environ, shallow=True)
        key = request.path.removeprefix(f"/{BUCKET}").strip("/") or request.args.get("prefix", "")
        signature = request.headers.get("Authorization", "")
        is_signed = f"Credential={KEY}/" in signature and f"/{REGION}/s3/" in signature
        if not (is_signed and (key.startswith(f"{PREFIX}/") or "delete" in request.args)):
            self.refused.append(f"{request.method} {request.full_path} {signature[:70]}")
            denial = Response("<Error><Code>AccessDenied</Code></Error>", 403)
            return denial(environ, start_response)
        self.before_answer(request)
        return self._moto(environ, start_response)


class QuietHandler(WSGIRequestHandler):
    def log(self, *_):
        pass


@contextmanager
def s3(folder):
    """The keys and the region are known only to a named profile."""
    (folder / "config").write_text(f"[profile story]\nregion = {REGION}\n")
    keys = f"[story]\naws_access_key_id = {KEY}\naws_secret_access_key = dummy\n"
    (folder / "credentials").write_text(keys)
    store = GuardedS3()
    server = make_server("127.0.0.1", 0, store, threaded=True, request_handler=QuietHandler)
    with serving(server) as url:
        store.variables = {
            "AWS_ENDPOINT_URL": url,
            "AWS_PROFILE": "story",
            "AWS_CONFIG_FILE": str(folder / "config"),
            "AWS_SHARED_CREDENTIALS_FILE": str(folder / "credentials"),
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        yield store


class GcsHandler(gcs.RequestHandler):
    """pyarrow speaks Google's JSON API, which the emulator has. delta-rs speaks the XML API, of
    which it lacks listings, HEAD and two headers."""

    one_at_a_time = threading.Lock()

    def handle_one_request(self):
        """The emulator's storage is not safe for threads, and clients hold idle connections."""
        self.rfile.peek(1)
        with self.one_at_a_time:
            super().handle_one_request()

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != f"/{BUCKET}":
            return super().do_GET()
        query = dict(parse_qsl(url.query))
        found, _ = self.storage.get_file_list(BUCKET, query.get("prefix"), query.get("delimiter"))
        entries = "".join(
            f"<Contents><Key>{escape(file['name'])}</Key><Size>{file['size']}</Size>"
            f"<LastModified>{file['updated']}</LastModified></Contents>"
            for file in found
            if file["name"] > query.get("start-after", "")
        )
        response = gcs.Response(self)
        response.write_file(f"<ListBucketResult>{entries}</ListBucketResult>", "application/xml")
        return response.close()

    def do_HEAD(self):
        self.do_GET()

    def end_headers(self):
        name = unquote(urlsplit(self.path).path).removeprefix(f"/{BUCKET}/")
        if file := self.storage.objects.get(BUCKET, {}).get(name):
            self.send_header("ETag", file["md5Hash"])
            changed = datetime.fromisoformat(file["updated"])
            self.send_header("Last-Modified", format_datetime(changed, usegmt=True))
        super().end_headers()


@contextmanager
def google_cloud_storage():
    logging.getLogger("gcp_storage_emulator").setLevel(logging.CRITICAL)
    storage = Storage(use_memory_fs=True)
    create_bucket(BUCKET, storage)
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), partial(GcsHandler, storage))) as url:
        metadata = ("GCE_METADATA_HOST", "GCE_METADATA_ROOT", "GCE_METADATA_IP")
        yield {"STORAGE_EMULATOR_HOST": url, **dict.fromkeys(metadata, urlsplit(url).netloc)}


def only(variables):
    """This process's environment, with `variables` as all that it knows of any cloud."""
    return {k: v for k, v in os.environ.items() if not k.startswith(CLOUD_VARIABLES)} | variables
