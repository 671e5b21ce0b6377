"""Saving results on a server, and ticking them in the page."""

import json


def save(server, name, source, **options):
    """Scans, and saves the result as NAME or NAME@VERSION. Returns its document."""
    job = server.post("/v1/jobs", {"sources": [source], "options": options, "save": name}).expect(202)
    return json.loads(server.result(job.headers["Location"]))


def tick(page, *ids):
    for each in ids:
        page.find(f"[aria-label='Compare {each}']").click()
