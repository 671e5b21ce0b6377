"""Every code block of the README, the tutorial and the recipes works, and prints what the page shows."""

from reader import blocks_of

TUTORIAL = blocks_of("docs/tutorial.md")


def test_tutorial(reader):
    reader.follow(*TUTORIAL)
    assert "normalizes by itself" in (reader.folder / "release/README.md").read_text()


def test_readme(reader_with_data):
    reader_with_data.run_python(next(block.text for block in TUTORIAL if block.file_name == "make_photos.py"))
    reader_with_data.follow(*blocks_of("README.md"))
    assert len((reader_with_data.folder / "keep.txt").read_text().splitlines()) == 16


def test_recipes(reader_with_data):
    reader_with_data.follow(*blocks_of("docs/recipes.md"))
    assert "metrics.json" in (reader_with_data.folder / "dvc.lock").read_text()
