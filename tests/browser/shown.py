"""What a result must show of its document, on the page and in a report alike."""

import json

from pytest import approx

EVERYTHING = {"histogram": True, "audit": True, "group_by": 1, "quantiles": "0.5", "covariance": True}


def rounded(values):
    """To the four decimals that are shown."""
    return approx(list(values), abs=0.000051)


def numbers_in(cells):
    return [float(number) for cell in cells for number in cell.split(" ± ")]


def check_numbers(page, document):
    rows = page.rows("#numbers")
    assert [row[0] for row in rows] == document["channels"]
    for column, key in enumerate(["mean", "std", "min", "max"], 1):
        assert numbers_in(row[column] for row in rows) == rounded(document[key])
    page.find(".heading", f"{document['images']['used']} image")


def check_result(page, document):
    """For a document with groups, histograms, an audit and problems."""
    check_numbers(page, document)

    for [points], counts in zip(page.plotted("#histograms"), document["histogram"]["counts"], strict=True):
        assert [point["y"] for point in points] == approx([100 * count / sum(counts) for count in counts])
        assert [point["x"] for point in points] == approx([value / 255 for value in range(256)])

    for row, (name, group) in zip(page.rows("#groups"), document["groups"].items(), strict=True):
        assert row[:2] == [name, str(group["images"]["used"])]
        assert numbers_in(row[2:]) == rounded(value for pair in zip(group["mean"], group["std"]) for value in pair)
    [whiskers] = page.plotted("#groups")
    for channel, points in enumerate(whiskers):
        means = [each["mean"][channel] for each in document["groups"].values()]
        assert [point["x"] for point in points[1::4]] == approx(means, rel=1e-15)  # geckodriver loses the last bit.

    sizes = document["audit"]["sizes"]
    [[bubbles]] = page.plotted("#sizes")
    assert [(at["x"], at["y"]) for at in bubbles] == [(cell["width"], cell["height"]) for cell in sizes["cells"]]
    assert [(int(row[1]), int(row[2])) for row in page.rows("#sizes")] == list(zip(sizes["width"], sizes["height"]))

    assert page.texts("#audit .path") == [image["path"] for image in document["audit"]["unusual"]]
    problems = [[each["path"], each["kind"].replace("_", " "), each["message"]] for each in document["problems"]]
    assert page.rows("#problems") == problems


def open_job(page, server, *sources, **options):
    """Returns the job's route in the API."""
    route = server.submit(*sources, **options)
    page.open(f"{server.url}/#/job?id={id_of(route)}")
    return route


def open_comparison(page, server, *sources):
    first, second = (server.submit(source, histogram=True) for source in sources)
    server.result(first), server.result(second)
    page.open(f"{server.url}/#/compare?a={id_of(first)}&b={id_of(second)}").find("#comparison")


def open_report(page, site, source, *flags, **options):
    """Returns the document, and the report's URL."""
    (site.folder / "stats.json").write_bytes(document := site.scan(source, **options))
    result = site.run("report", "stats.json", "-o", "report.html", *flags)
    assert result.returncode == 0, result.stderr
    url = (site.folder / "report.html").as_uri()
    page.open(url)
    return json.loads(document), url


def id_of(route):
    return route.rsplit("/", 1)[1]


def newest_document(server):
    return server.get(f"/v1/jobs/{server.jobs()[0]['id']}/result").expect(200).json


def upload(page, server, file):
    page.open(f"{server.url}/#/").find(".drop-zone")
    page.all("input[type=file]")[0].send_keys(str(file))
    page.click("Upload and scan")
