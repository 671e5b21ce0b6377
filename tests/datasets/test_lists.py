import pytest
import writers as w
from expected import assert_is_of, pillow, problems

FILES = {"d/images/a.png": w.png(1), "d/images/my photo 2.png": w.png(2), "d/images/unlisted.png": w.png(3)}
LISTED = [pillow(w.png(1)), pillow(w.png(2))]


@pytest.mark.parametrize(
    "text",
    [
        "images/a.png\nimages/my photo 2.png",
        "\ufeff./images/a.png\r\n\r\n  ./images/my photo 2.png  \r\n",
        "images/a.png\rimages/my photo 2.png\r",
        "images/a.png 0\nimages/my photo 2.png 17\n",
        "images/a.png\tblack cat\nimages/my photo 2.png\t1 0 1\n",
        '# train\n"images/a.png",cat\n"images/my photo 2.png";dog\n,\n',
        "sep=,\nid,label,path\n0,cat,images/a.png\n1,dog,images/my photo 2.png\n",
        "path,label\nimages/a.png,0\nimages/my photo 2.png,1\n",
        "images\\a.png 0\nimages\\my photo 2.png 1\n",
        "label,path\nimages,images/a.png\nimages,images/my photo 2.png\n",
        "images/a.png images/unlisted.png\n{folder}/d/images/my photo 2.png\n",
    ],
)
def test_lists_as_people_keep_them(pixstat, text):
    content = text.format(folder=pixstat.folder).encode()
    pixstat.write({**FILES, "d/train.txt": content, "elsewhere/train.txt": content})
    for document in (
        pixstat.scan("--list", "d/train.txt"),
        pixstat.scan("d", "--list", "elsewhere/train.txt"),
        pixstat.scan("d", "--list", "-", stdin=content),
    ):
        assert_is_of(document, *LISTED)
        assert problems(document) == {}


def test_what_a_list_names_must_be_there_and_be_an_image(pixstat):
    pixstat.write({**FILES, "d/notes.txt": b"words", "d/l": b"images\nimages/gone 1.png 3\nnotes.txt\n"})
    assert problems(pixstat.scan("--list", "d/l")) == {"images/gone 1.png": "unreadable", "notes.txt": "not_an_image"}


@pytest.mark.parametrize("header", ["path", "images", '#TYPE FileInfo\r\n"FullName"'])
def test_the_header_of_a_single_column(pixstat, header):
    pixstat.write({**FILES, "d/l.csv": f'{header}\r\n"images/a.png"\r\nimages/my photo 2.png\r\n'.encode()})
    assert_is_of(pixstat.scan("--list", "d/l.csv", "--strict"), *LISTED)


@pytest.mark.parametrize("text", ["cats\ndogs\n", "cats\\\n.\\dogs\n", '"cats"\n"dogs"\n', "cats\ndogs/2.png\n"])
def test_a_list_of_folders(pixstat, text):
    pixstat.write({"cats/1.png": w.png(1), "dogs/2.png": w.png(2), "l": text.encode()})
    assert_is_of(pixstat.scan("--list", "l", "--strict"), *LISTED)


def test_a_table_that_begins_with_a_file_without_an_ending(pixstat):
    pixstat.write({"bare": w.png(1), "2.png": w.png(2), "l.csv": b"bare,0\n2.png,1\n"})
    assert_is_of(pixstat.scan("--list", "l.csv"), *LISTED)


def test_a_table_that_begins_with_a_folder(pixstat):
    pixstat.write({"cats/1.png": w.png(1), "v1.1/2.png": w.png(2), "l.csv": b"cats\nv1.1\n"})
    assert_is_of(pixstat.scan("--list", "l.csv"), *LISTED)
    assert "a header or a folder" in pixstat.write({"l.csv": b"cats\nv1.1/2.png\n"}).refusal("--list", "l.csv")


@pytest.mark.parametrize("line", [".", "./", "../d", "{}/d", "{}/d/"])
def test_a_line_that_names_the_source(pixstat, line):
    pixstat.write({**FILES, "l": line.format(pixstat.folder).encode()})
    assert_is_of(pixstat.scan("d", "--list", "l", "--exclude", "images/unlisted.png"), *LISTED)


@pytest.mark.parametrize("start", ["{}/d/", "../d/", "{}/link/d/"])
def test_any_spelling_gives_the_path_within_the_source(pixstat, start):
    (pixstat.folder / "link").symlink_to(".")
    names = [f"{split}/a.png" for split in ("train", "val", "test")]
    pixstat.write({f"d/{name}": w.png(1) for name in names})
    pixstat.write({"l": "\n".join(start.format(pixstat.folder) + name for name in names).encode()})
    assert list(pixstat.scan("d", "--list", "l", "--exclude", "test", "--group-by", "1")["groups"]) == ["train", "val"]


def test_a_glob_that_begins_with_the_source_earns_a_warning(pixstat):
    pixstat.write({**FILES, "d/l": b"images"})
    for glob in ["d/images/a.png", str(pixstat.folder / "d/images")]:
        assert "matches nothing" in pixstat.command("d", "--exclude", glob)[1]
        assert "matches nothing" in pixstat.command("--list", "d/l", "--exclude", glob)[1]
    assert pixstat.command("d", "--exclude", "./images/a.png", "--exclude", "*.jpg")[1] == ""


def test_a_list_of_shards(pixstat):
    pixstat.write({"0.tar": w.tar({"a.png": w.png(1)}), "1.tar": w.tar({"a.png": w.png(2)}), "l": b"0.tar\n1.tar\n"})
    assert_is_of(pixstat.scan("--list", "l"), *LISTED)
    assert "2.tar" in pixstat.write({"l": b"0.tar\n2.tar\n"}).refusal("--list", "l")


def test_what_is_no_list_is_refused(pixstat):
    assert "UTF-16" in pixstat.write({"l": "a.png\n".encode("utf-16")}).refusal("--list", "l")
    assert "65,536" in pixstat.write({"l": b"a" * 70_000}).refusal("--list", "l")
