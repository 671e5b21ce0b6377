"""The Hugging Face Hub on loopback, as far as huggingface_hub needs it to list and read a dataset.

    with Hub(folder) as hub:
        subprocess.run(["pixstat", hub.address], env=os.environ | hub.environment)
"""

import hashlib
import json
import re
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote, urlsplit

from web import Web

# As in the .gitattributes that the Hub writes. These come from another host, by a signed redirect.
LARGE_ENDINGS = (".parquet", ".arrow", ".tar", ".zip", ".gz", ".npy", ".h5", ".png", ".jpg", ".mp4")
ROUTE = re.compile(r"/(?:api/)?datasets/([^/]+/[^/]+)(?:/(revision|tree|resolve)/([^/]+)(?:/(.*))?)?")


def hash_of(content):
    return hashlib.sha1(content).hexdigest()


class Hub(Web):
    """Serves `folder` as the branch main of the dataset `name`. With `token` it is private, or else with `gated` only
    its files are closed. `revisions` has the folder of each branch, and `cdn` is the host of the large files."""

    def __init__(self, folder, name="lab/pets", token=None, gated=False, page_size=1000):
        super().__init__(folder)
        self.name, self.token, self.gated, self.page_size = name, token, gated, page_size
        self.revisions, self.commits = {"main": self.folder}, {}
        self.cdn, self.signature = Web(folder), "first-signature"
        self.cdn.answer = self.answer_signed
        self.address = f"hf://datasets/{name}"
        self.environment = {"HF_ENDPOINT": self.url, "HF_TOKEN": "", "HUGGING_FACE_HUB_TOKEN": "",
                            "HF_TOKEN_PATH": "/dev/null", "HF_HUB_DISABLE_TELEMETRY": "1"}

    def __enter__(self):
        self.cdn.__enter__()
        return super().__enter__()

    def __exit__(self, *error):
        self.cdn.__exit__(*error)
        super().__exit__(*error)

    def commit_of(self, revision):
        if revision not in self.revisions:
            return revision if revision in self.commits else None
        commit = hash_of(bytes(self.revisions[revision]))
        self.commits[commit] = Path(self.revisions[revision])
        return commit

    def answer(self, handler):
        def refuse(status, code):
            return handler.reply(status, b'{"error": "refused"}', {"X-Error-Code": code})

        route = ROUTE.fullmatch(urlsplit(handler.path).path)
        name, action, revision, path = (unquote(part or "") for part in (route.groups() if route else [""] * 4))
        given = handler.headers.get("Authorization")
        is_stranger = self.token and given != f"Bearer {self.token}"
        if name != self.name or (is_stranger and not self.gated):
            return refuse(404 if given else 401, "RepoNotFound")
        if not (commit := self.commit_of(revision or "main")):
            return refuse(404, "RevisionNotFound")
        if action in ("", "revision"):
            return handler.reply(200, json.dumps({"id": name, "sha": commit}).encode())
        top = self.commits[commit]
        if not ((top / path).is_dir() if action == "tree" else (top / path).is_file()):
            return refuse(404, "EntryNotFound")
        if action == "tree":
            return self.send_tree(handler, top, path)
        if is_stranger:
            return refuse(403 if given else 401, "GatedRepo")
        return self.send_file(handler, commit, path)

    def send_tree(self, handler, top, path):
        query = parse_qs(handler.query)
        recursive, first = query.get("recursive", ["false"])[0].lower(), int(query.get("cursor", [0])[0])
        found = sorted((top / path).glob("**/*" if recursive == "true" else "*"), key=lambda p: (p.is_file(), p))
        entries = []
        for each in found[first:first + self.page_size]:
            content = each.read_bytes() if each.is_file() else b""
            entries.append({"type": "file" if each.is_file() else "directory", "oid": hash_of(content),
                            "size": len(content), "path": each.relative_to(top).as_posix()})
        link = f"{self.url}{urlsplit(handler.path).path}?recursive={recursive}&cursor={first + self.page_size}"
        has_more = first + self.page_size < len(found)
        return handler.reply(200, json.dumps(entries).encode(), {"Link": f'<{link}>; rel="next"'} if has_more else {})

    def send_file(self, handler, commit, path):
        content = (self.commits[commit] / path).read_bytes()
        if handler.query == "cached":
            return handler.send_content(content)
        headers = {"X-Repo-Commit": commit, "X-Linked-Etag": f'"{hash_of(content)}"', "X-Linked-Size": len(content)}
        if path.endswith(LARGE_ENDINGS):
            signed = f"{self.cdn.url}/{commit}/{quote(path)}?Signature={self.signature}"
            return handler.reply(302, headers=headers | {"Location": signed})
        if handler.command == "HEAD":
            return handler.reply(200, content, headers)
        return handler.reply(307, headers=headers | {"Location": urlsplit(handler.path).path + "?cached"})

    def answer_signed(self, handler):
        if handler.query != f"Signature={self.signature}":
            return handler.reply(403)
        commit, path = handler.route[1:].split("/", 1)
        # huggingface_hub follows a redirect to another port of the same host, and then looks for this header.
        return handler.send_content((self.commits[commit] / path).read_bytes(), {"X-Repo-Commit": commit})
