"""Files that fail a scan are named together."""

import json
import shlex

import samples


def test_the_message_gives_flags_that_work(site):
    samples.write(site.data, samples.blocked())
    result = site.run("data")
    lines = [line for line in result.stderr.splitlines() if not line.startswith("  pixstat ")]
    assert result.returncode == 1
    assert [line.removeprefix("error: ").split()[0] for line in lines] == [
        "data/arrays/x[1].npy", "data/cut.tar", "data/packed.tar/w/w.npy"]
    document = json.loads(site.scan(*shlex.split(result.stderr.splitlines()[-1], comments=True)[1:]))
    assert document["images"]["used"] == 7
    assert document["skipped_files"] == [{"path": "notes.txt", "what": ".txt file"}]


def test_the_search_is_bounded(site):
    samples.write(site.data, {f"{index:02}.tar": samples.tar(samples.images())[:3000] for index in range(30)})
    message = site.run("data").stderr
    assert message.count("--exclude") == 20 and "there may be more" in message


def test_a_job_keeps_the_globs_across_a_restart(site, server):
    samples.write(site.data, samples.blocked())
    route = server.submit("data")
    error = server.ended(route)["error"]
    server.stop()
    assert server.start().job(route)["error"] == error and "axes" in error["advice"][0]["options"]
    globs = error["exclude"]
    assert len(globs) == 3 and json.loads(server.stats("data", exclude=globs))["images"]["used"] == 7
