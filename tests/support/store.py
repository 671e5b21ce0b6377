"""SeaweedFS on loopback, and just enough of S3 to fill it."""

import contextlib
import hashlib
import hmac
import http.client
import json
import os
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

KEY, SECRET, REGION = "PIXSTATTESTKEY", "a/secret+of/the+tests", "us-east-1"
IDENTITIES = [
    {"name": "tests", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin", "Read", "List"]},
    {"name": "anonymous", "actions": ["Read:public", "List:public"]},
]
NO_ACCOUNT = {"AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull}
NO_ACCOUNT |= {"AWS_EC2_METADATA_DISABLED": "true", "BOTO_CONFIG": os.devnull}
SERVICES = ["master", "volume", "filer", "s3"]
# Where ./run installs SeaweedFS, and a Python that has pyarrow.
CLUSTER_PROGRAMS = Path(__file__).parents[2] / "build/conda-cluster/bin"
SMALL_OBJECT_BYTES = 1 << 20


def without_aws(environment):
    """Nothing of the user's account, and no proxy that could carry a request away."""
    return {
        name: value
        for name, value in environment.items()
        if not name.startswith("AWS_") and not name.lower().endswith("_proxy")
    }


def variables_for(port):
    return {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}", "AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}


def free_ports(count):
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def signed(method, host, path):
    """The headers of a request without a query, by Signature Version 4."""
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    headers = {"host": host, "x-amz-content-sha256": "UNSIGNED-PAYLOAD", "x-amz-date": now}
    names, scope = ";".join(headers), f"{now[:8]}/{REGION}/s3/aws4_request"
    request = "\n".join([method, path, "", *map(":".join, headers.items()), "", names, "UNSIGNED-PAYLOAD"])
    text = "\n".join(["AWS4-HMAC-SHA256", now, scope, hashlib.sha256(request.encode()).hexdigest()])
    key = f"AWS4{SECRET}".encode()
    for part in [*scope.split("/"), text]:
        key = hmac.digest(key, part.encode(), "sha256")
    proof = f"Credential={KEY}/{scope}, SignedHeaders={names}, Signature={key.hex()}"
    return headers | {"authorization": f"AWS4-HMAC-SHA256 {proof}"}


class Store:
    """Has the buckets `private` and `public`."""

    def __init__(self, ports):
        self.port, self.filer_port = ports["s3.port"], ports["filer.port"]

    def request(self, method, place, body=b"", port=None):
        host, path = f"127.0.0.1:{port or self.port}", "/" + quote(place)
        with contextlib.closing(http.client.HTTPConnection(host, timeout=60)) as connection:
            connection.request(method, path, body, signed(method, host, path))
            response = connection.getresponse()
            answer = response.read()
        if response.status >= 300:
            raise OSError(f"{method} {path}: {response.status} {answer!r}")

    def put_object(self, place, body):
        self.request("PUT", place, body)

    def put(self, prefix, files):
        """Their place as a source."""
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda name: self.put_object(f"{prefix}/{name}", files[name]), files))
        return f"s3://{prefix}"


class SmallObjectStore(Store):
    """It is ready 20 s sooner: SeaweedFS 4.18 delays S3's first uploads, but its filer takes small files at once."""

    def put_object(self, place, body):
        self.request("PUT", f"buckets/{place}", body, self.filer_port)


@contextlib.contextmanager
def seaweedfs(folder, kind=Store):
    (folder / "s3.json").write_text(json.dumps({"identities": IDENTITIES}))
    names = [f"{service}.port{kind}" for service in SERVICES for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names))))
    command = [CLUSTER_PROGRAMS / "weed", "server", f"-dir={folder}"]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64"]
    command += ["-s3", "-s3.port.iceberg=0", "-s3.config=s3.json", "-volume.max=100"]
    command += [f"-filer.saveToFilerLimit={SMALL_OBJECT_BYTES}"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    with open(folder / "log", "wb") as log:
        process = subprocess.Popen(command, cwd=folder, env=without_aws(os.environ), stdout=log, stderr=log)
    try:
        store, deadline = kind(ports), time.monotonic() + 60
        for place in ("private", "public", "private/ready", "public/ready"):
            while not is_put(store, place):
                assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
                time.sleep(0.1)
        yield store
    finally:
        process.kill()
        process.wait()
        for name, port in ports.items():  # It opens a Unix socket beside each port.
            service = name.replace(".port", "").replace(".", "-")
            Path(f"/tmp/seaweedfs-{service}-{port}.sock").unlink(missing_ok=True)


def is_put(store, place):
    with contextlib.suppress(OSError):
        store.put_object(place, b"ready") if "/" in place else store.request("PUT", place)
        return True
    return False
