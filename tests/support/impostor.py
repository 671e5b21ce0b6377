"""A web server that is no pixstat, to see what a client sends to one."""

import contextlib
import http.server
import threading


@contextlib.contextmanager
def impostor():
    """Yields its URL, and the path and the Authorization header of each request. It redirects all to /elsewhere."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["Authorization"]))
            self.send_response_only(302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def other_urls(url):
    """None is a saved result's, and each holds the word `sesame`."""
    paths = ["/sesame.json", "/v1/results/sesame", "/v1/jobs/sesame/result", "/v1/results/sesame/1/comparison"]
    paths += ["/x?sesame=/v1/results/cats/1", "/v1/results/cats/1?token=sesame", "/sesame/v1/results/../1"]
    return [url + path for path in paths] + [url.replace("//", "//me:sesame@") + "/v1/results/cats/1"]
