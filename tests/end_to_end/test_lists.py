import json
import os
import re
import unicodedata

import numpy as np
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
    assert pixstat.command("d", "--exclude", "./images/a.png", "--exclude", "*/a.png")[1] == ""


def test_a_list_of_shards(pixstat):
    pixstat.write({"0.tar": w.tar({"a.png": w.png(1)}), "1.tar": w.tar({"a.png": w.png(2)}), "l": b"0.tar\n1.tar\n"})
    assert_is_of(pixstat.scan("--list", "l"), *LISTED)
    assert "2.tar" in pixstat.write({"l": b"0.tar\n2.tar\n"}).refusal("--list", "l")


def test_what_is_no_list_is_refused(pixstat):
    assert "UTF-16" in pixstat.write({"l": "a.png\n".encode("utf-16")}).refusal("--list", "l")
    assert "65,536" in pixstat.write({"l": b"a" * 70_000}).refusal("--list", "l")


def assert_lists_both(pixstat, *arguments, **options):
    document = pixstat.scan(*arguments, **options)
    assert_is_of(document, *LISTED)
    assert problems(document) == {}
    return document


def three(folder, names=("a.png", "b.png", "c.png")):
    """The first two are the listed ones."""
    return {f"{folder}/{name}": w.png(i + 1) for i, name in enumerate(names)}


@pytest.mark.parametrize("text", ["a\n1.2.840\n", "a  1\n1.2.840 -1\n", "id,label\na,c\n1.2.840,c\n",
                                  "id\na\n1.2.840\n", 'score,image_id\n0.5,"a"\n0.25,"1.2.840"\n',
                                  "image label\na 0\n1.2.840 1\n"])
def test_ids_without_an_ending(pixstat, text):
    pixstat.write({**three("voc/JPEGImages", ["a.PNG", "1.2.840.png", "c.png"]), "voc/JPEGImages/a.xml": b"<a/>"})
    pixstat.write({"voc/SegmentationClass/a.png": w.png(4), "voc/ImageSets/Main/train.csv": text.encode()})
    for source in (["voc/JPEGImages"], ["voc"], []):
        assert_lists_both(pixstat, *source, "--list", "voc/ImageSets/Main/train.csv")


NUMBERED = three("d", ["5.png", "6.png", "0.png", "1.png"])


@pytest.mark.parametrize("text", ["id,label\n5,0\n6,0\n", "0,5.png\n1,6.png\n", "label,id\n0,5\n1,6\n",
                                  "5.png 0\n6.png 1\n", "id,mask\n5,masks/5.png\n6,masks/6.png\n"])
def test_numbers_that_are_ids_by_chance(pixstat, text):
    assert_lists_both(pixstat.write({**NUMBERED, "l": text.encode()}), "d", "--list", "l")


@pytest.mark.parametrize("text, choices", [
    (",id\n0,5\n1,6\n", ["1", "id"]),
    ("id,image\n0,5\n1,6\n", ["id", "image"]),
    ("0 5\n1 6\n", ["1", "2"]),
    ("gone,5\nlost,6\n", ["1", "2"]),
    ("Left view;Right view\n0.png;5.png\n1.png;6.png\n", ["'Left view'", "'Right view'"]),
    ("file,File\n0.png,5.png\n1.png,6.png\n", ["1", "2"]),
    ("original,id\ngone.png,5\nlost.png,6\n", ["original", "id"]),
    ("Größe\tФАЙЛ\n0.png\t5.png\n1.png\t6.png\n", ["'Größe'", "'ФАЙЛ'"]),
])
def test_two_columns_that_fit_are_a_question(pixstat, text, choices):
    said = pixstat.write({**NUMBERED, "l": text.encode()}).refusal("d", "--list", "l")
    assert re.findall("--list-column (.*?) +#", said) == choices
    for name in ("2", choices[1].strip("'").swapcase()):
        document = assert_lists_both(pixstat, "d", "--list", "l", "--list-column", name)
        assert document["options"]["list_column"] == name


@pytest.mark.parametrize("text, column", [("cats,1\ndogs,2\n", "1"), ("cats,feline\ndogs,canine\n", "1"),
                                          ("n,where,x\n1,cats,a\n2,dogs,b\n", "where"),
                                          ("Title\nwhere\ncats\ndogs\n", "WHERE")])
def test_a_named_column_may_hold_folders(pixstat, text, column):
    pixstat.write({"cats/a.png": w.png(1), "dogs/b.png": w.png(2), "l": text.encode()})
    assert_lists_both(pixstat, "--list", "l", "--list-column", column)


def test_missing_ids_do_not_give_way_to_the_numbers_of_their_rows(pixstat):
    said = pixstat.write({**NUMBERED, "l": b",id\n0,gone\n1,lost\n"}).refusal("d", "--list", "l")
    assert re.findall("--list-column (.*?) +# (.*)", said) == [("id", "gone"), ("1", "0")]


def test_a_column_that_is_not_there(pixstat):
    pixstat.write({**three("d"), "l": b"path,label\na.png,0\n", "l.json": b'{"images": [{"file_name": "a.png"}]}'})
    for name in ("pth", "0", "3"):
        assert re.search("--list-column path +# a.png", pixstat.refusal("d", "--list", "l", "--list-column", name))
    assert "no list is given" in pixstat.command("d", "--list-column", "path", code=2)[1]
    assert "COCO" in pixstat.command("d", "--list", "l.json", "--list-column", "path", code=2)[1]


@pytest.mark.parametrize("text", [
    "2\n5_o_Clock_Shadow Bald Young \n1.png -1  1  1\n2.png  1 -1 -1\n",
    "2\nimage_id x_1 y_1\n1.png    3  1\n2.png    3  2\n",
    "Path,Sex,Age,Frontal/Lateral,No Finding\nd/1.png,Female,3,Frontal,1.0\nd/2.png,Male,3,Lateral,\n",
    "1.png 3,1,2,2,0 1,1,3,3,1\n2.png 3,3,9,9,0\n",
    '"image" "mask"\n"3" "1.png" "3.png"\n"4" "2.png" "3.png"\n',
    "image_name| comment_number| comment\n1.png| 3| One, two .\n2.png| 3| Three, four .\n",
], ids=["CelebA's attributes", "CelebA's boxes", "CheXpert", "boxes", "R", "Flickr30k"])
def test_lists_as_they_are_published(pixstat, text):
    pixstat.write({**three("d", ["1.png", "2.png", "3.png"]), "d/l": text.encode()})
    assert_lists_both(pixstat, "--list", "d/l")


@pytest.mark.parametrize("names, text", [
    (["black cat/a.png", "white cat/a.png"], "black cat\nwhite cat\n"),
    (["black cat.png", "white cat.png"], "black cat\nwhite cat\n"),
    (["Paris, 1.png", "Rome, 1.png", "1.png"], "Paris, 1.png\nRome, 1.png\n"),
])
def test_a_separator_in_every_name_makes_no_table(pixstat, names, text):
    assert_lists_both(pixstat.write({**three("d", names), "d/l": text.encode()}), "--list", "d/l")


def test_an_id_that_is_missing_or_fits_two_images(pixstat):
    pixstat.write({**three("d"), "d/c.jpg": w.png(4), "l": b"gone7,x\na,x\nb,x\nc,x\n"})
    document = pixstat.scan("d", "--list", "l")
    assert_is_of(document, *LISTED)
    assert set(problems(document)) == {"gone7", "c.jpg"} and "fits c.jpg, c.png" in json.dumps(document)
    assert_is_of(pixstat.scan("d", "--list", "l", "--exclude", "*.jpg"), *LISTED, pillow(w.png(3)))


@pytest.mark.parametrize("start", ["/", "Chest-v1.0/", "/sets/chest-v1.0/", ".\\Chest-v1.0\\"])
def test_paths_that_begin_with_a_slash_or_with_the_datasets_name(pixstat, start):
    text = "".join(f"{start}views/{name}.png {start}masks/{name}.png\n" for name in ("a", "gone", "b"))
    pixstat.write({**three("sets/Chest-v1.0/views"), "sets/Chest-v1.0/masks/gone.png": w.png(4)})
    document = pixstat.write({"sets/Chest-v1.0/l": text.encode()}).scan("--list", "sets/Chest-v1.0/l")
    assert_is_of(document, *LISTED)
    assert len(problems(document)) == 1


def test_another_folders_name_is_not_dropped(pixstat):
    pixstat.write({**three("val"), "l": b"train/a.png\n"})
    assert "no folder train" in pixstat.refusal("val", "--list", "l")


@pytest.mark.parametrize("text", [
    "score,path\n0.5,a.png\n1,b.png\n",
    "0,5;v1.2;a.png\n1;2024/01/02;b.png\n",
    'Results\n\ncaption,file\n"One, ""two"".\nc.png,three",a.png\n"/c.png, too","b.png"\n',
    "url\tname\nhttp://example.org/1.jpg\ta.png\nhttp://example.org/2.jpg\tb.png\n",
    "id,url\na,http://example.org/1.jpg\nb,http://example.org/2.jpg\n",
    "mask,image\nc.png,a.png\nc.png,b.png\n",
    'a.png,"never closed\nb.png,"nor this\n',
    "1 a.png\n2 b.png\n",
    "score,path\n#N/A,a.png\n# 0.5,c.png\n#DIV/0!,b.png\n",
])
def test_the_one_column_that_fits_is_taken(pixstat, text):
    assert_lists_both(pixstat.write({**three("d"), "d/l.csv": text.encode()}), "--list", "d/l.csv")


def test_no_row_is_dropped_in_silence(pixstat):
    pixstat.write({**three("d"), "d/l.csv": b"score,path\n0.1,\n0.2,gone.png\n0.3,a.png\n0.4,b.png\n"})
    document = pixstat.scan("--list", "d/l.csv")
    assert_is_of(document, *LISTED)
    assert set(problems(document)) == {"0.1, (a row)", "gone.png"}
    pixstat.write({"d/l.csv": b"text,path\nOne.,a.png\nOne, two.,c.png\nThree.,b.png\n"})
    assert set(problems(pixstat.scan("--list", "d/l.csv"))) == {"two."}
    pixstat.write({"d/l.csv": b'color,path\n"#00ff00",a.png\nred,b.png\n#ff0000,c.png\n'})
    assert problems(pixstat.scan("--list", "d/l.csv")) == {"c.png": "unreadable"}


def test_missing_images_do_not_give_way_to_their_masks(pixstat):
    pixstat.write({**three("d/masks"), "d/l": b"images/a.png,masks/a.png\nimages/b.png,masks/b.png\n"})
    assert "images/a.png" in pixstat.refusal("--list", "d/l")


@pytest.mark.parametrize("on_disk", ["NFC", "NFD"])
@pytest.mark.parametrize("in_list", ["NFC", "NFD"])
def test_accented_names_in_any_spelling(pixstat, on_disk, in_list):
    files = three("d/été", ["café.png", "œuf à.png", "cafe.png"])
    pixstat.write({unicodedata.normalize(on_disk, name): data for name, data in files.items()})
    for text in ("été/café.png\nété/œuf à.png\n", "été/café 0\nété/œuf à 1\n"):
        assert_lists_both(pixstat.write({"d/l": unicodedata.normalize(in_list, text).encode()}), "--list", "d/l")


@pytest.mark.parametrize("option", ["--list", "--exclude-from"])
def test_a_list_must_be_utf8(pixstat, option):
    pixstat.write({**three("d", ["a.png", "b.png", "café.png"]), "l": "a.png\nb.png\ncafé.png\n".encode("cp1252")})
    assert "not in UTF-8, at caf\ufffd.png; save it" in pixstat.refusal("d", option, "l")


@pytest.mark.parametrize("name", ["keep.txt", "keep.csv"])
def test_names_that_are_not_utf8_are_read_back_byte_for_byte(pixstat, name):
    pixstat.write(three("d", [os.fsdecode(b"caf\xe9.png"), os.fsdecode(b"\xe9t\xe9/b.png")]))
    pixstat.command("clean", "d", "-o", name)
    assert_lists_both(pixstat.write({"d/café.png": w.png(3)}), "d", "--list", name)
    assert_is_of(pixstat.scan("d", "--exclude-from", name), pillow(w.png(3)))


def test_an_unknown_encoding_is_named_as_the_cause(pixstat):
    pixstat.write({"d/猫.png": w.png(1), "d/l": "猫.png".encode("shift_jis")})
    assert "encoding" in pixstat.refusal("--list", "d/l")
    pixstat.write({"e/" + "猫.png".encode("sjis").decode(errors="surrogateescape"): w.png(1), "e/l": "猫.png".encode()})
    assert "encoding" in pixstat.refusal("--list", "e/l")


@pytest.mark.parametrize("name, key, start", [("instances_train2017.json", "file_name", ""),
                                              ("lvis_v1_val.json", "coco_url", "http://example.org/train2017/")])
def test_a_coco_file(pixstat, name, key, start):
    images = [{"id": 1, "source": {"file_name": "c.png"}, key: start + image} for image in ("a.png", "b.png")]
    coco = {"info": {"images": []}, "annotations": [{"file_name": "c.png"}], "images": images, "categories": []}
    content = b"\xef\xbb\xbf" + json.dumps(coco, indent=1).encode()
    pixstat.write({**three("coco/train2017"), "coco/val2017/a.png": w.png(4), f"coco/annotations/{name}": content})
    for source in ([], ["coco"], ["coco/train2017"]):
        assert_lists_both(pixstat, *source, "--list", f"coco/annotations/{name}")
    assert_lists_both(pixstat, "coco/train2017", "--list", "-", stdin=content)


@pytest.mark.parametrize("content, message", [
    (b'{"annotations": []}', "no array"),
    (b'{"images": [{"file_name": "a.png"}', "cut off"),
    (b'{"images": [{"file_name": "a.png"}, {"file_', "not valid JSON"),
    (b'{"images": [{"file_name": "a.png"}, {"id": 2}]}', "image number 2"),
    (b'{"info": ' + b"[" * 1000, "32 levels"),
])
def test_a_broken_coco_file(pixstat, content, message):
    assert message in pixstat.write({**three("d"), "d/l.json": content}).refusal("--list", "d/l.json")


YOLO = {"set/images/train/a.png": w.png(1), "set/images/train/b.png": w.png(2), "set/images/val/c.png": w.png(3),
        "set/labels/train/a.txt": b"0 0.5 0.5 1 1\n", "set/train.txt": b"./images/train/a.png\n./images/train/b.png\n",
        "set/splits/b.txt": b"../images/train/b.png\n"}


@pytest.mark.parametrize("name, text", [
    ("set/data.yaml", "train: images/train  # two\nval: images/val\ndownload: touch ran\n"),
    ("set/data.YML", "path:\rtrain: ../images/train\r"),
    ("set/data.yaml", "path: ../datasets/other\ntrain: train.txt\n"),
    ("set/data.yaml", "path: {}/elsewhere\nt: &t [images/train/a.png, splits/b.txt]\ntrain: *t\n"),
    ("configs/data.yaml", "path: {}/set\ntrain:\n- images\\train\n"),
    ("data.yaml", "path: set\ntrain: 'images/train'\n"),
])
def test_yolos_data_yaml_is_its_training_split(pixstat, name, text):
    pixstat.write({**YOLO, name: text.format(pixstat.folder).encode()})
    assert assert_lists_both(pixstat, name)["dataset"]["sources"] == [name]
    assert_is_of(pixstat.scan(name, "--exclude", "images/train/b.png"), LISTED[0])
    assert_is_of(pixstat.merge(*(pixstat.saved(f"{i}.json", name, f"--shard={i}/2") for i in range(2))), *LISTED)
    assert pixstat.scan(name, "--sample", "1")["images"]["used"] == 1
    assert not list(pixstat.folder.rglob("ran"))


def test_the_foreground_of_a_training_split(pixstat):
    mask = np.zeros(LISTED[0].shape[:2], np.uint8)
    mask[:3] = 1
    pixstat.write({**YOLO, "set/data.yaml": b"train: images/train"})
    pixstat.write({f"set/masks/{name}.png": w.png_of(mask) for name in ("train/a", "train/b", "val/c")})
    assert_is_of(pixstat.scan("set/data.yaml", "--foreground"), *(image[:3] for image in LISTED))


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))


@pytest.mark.parametrize("text, message", [
    ("val: images/val", "key train"),
    ("just words", "key train"),
    ("train: [images/train, gone]", "set/gone, which does not exist"),
    ("train: [a", "not valid YAML"),
    ("train: " + "[" * 5000, "not valid YAML"),
    (ALIASES + "train: *a60", "other than a path"),
    ("#" * 300_000, "256 KiB"),
], ids=range(7))
def test_a_broken_data_yaml(pixstat, text, message):
    assert message in pixstat.write({**YOLO, "set/data.yaml": text.encode()}).refusal("set/data.yaml")
