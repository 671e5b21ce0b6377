#include <catch2/catch.hpp>

#include "core/conventions/arrays.hpp"
#include "core/conventions/companions.hpp"
#include "core/conventions/folders.hpp"
#include "core/conventions/label_files.hpp"
#include "core/conventions/splits.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::test {
namespace {

using Names = std::vector<std::string>;

TEST_CASE("a name has one split, and its other words are its family", "[conventions]") {
  const auto [name, split, family] = GENERATE(table<std::string, Split, std::string>({
      {"train2017", Split::train, ""},
      {"Validation", Split::validation, ""},
      {"cifar_test.tar", Split::test, "cifar"},
      {"imagesTr", Split::train, ""},
      {"t10k-images-idx3-ubyte", Split::test, "idxubyte"},
      {"trainA", Split::train, "a"},
      {"TestSet", Split::test, ""},
      {"data_batch_3", Split::train, "batch"},
      {"bullet_train", Split::train, "bullet"},
  }));
  CAPTURE(name);
  CHECK(split_of_name(name).value().split == split);
  CHECK(split_of_name(name).value().family == family);
}

TEST_CASE("other names are no splits", "[conventions]") {
  for (const char* const name : {"trainer", "train_val", "labelsTr", "contest", ""}) CHECK_FALSE(split_of_name(name));
  CHECK(split_of_word("labelsTs") == Split::test);
  CHECK(split_of_path("val/train/a.png").value().split == Split::validation);
  CHECK_FALSE(split_of_path("cats/train.png"));
}

TEST_CASE("a class is a folder, and no container", "[conventions]") {
  CHECK(class_of("train/cat/a.png") == "cat");
  CHECK(class_of("a.tar/cat/a.png") == "cat");
  for (const char* const path : {"a.png", "a.tar/a.png", "train-images-idx3-ubyte/7", "a.npz/x/7", "a.h5/volume"})
    CHECK(class_of(path).empty());
}

TEST_CASE("a marker is a word or the root of one", "[conventions]") {
  CHECK(find_marker("SegmentationClass").word == "segment");
  CHECK(find_marker("a_GT.png").text == "GT");
  CHECK(find_marker("y_train.npy").word == "y");
  for (const char* const name : {"y_train.png", "length.png", "anna.jpg"}) CHECK(find_marker(name).word.empty());
}

TEST_CASE("only a TIFF takes sidecars", "[conventions]") {
  CHECK(sidecars_of("d/a.TIF") == Names{"d/a.TIF.aux.xml", "d/a.TIF.msk", "d/a.TIF.MSK"});
  CHECK(sidecars_of("a.png").empty());
  CHECK(owner_of_sidecar("d/a.png.aux.xml") == "d/a.png");
  CHECK(owner_of_sidecar("a.xml").empty());
}

TEST_CASE("a data file's header has its stem and its case", "[conventions]") {
  CHECK(usual_headers_of("a.RAW") == Names{"a.RAW.hdr", "a.HDR", "a.NHDR", "a.MHD"});
  CHECK(usual_headers_of("scene") == Names{"scene.hdr"});
  CHECK(usual_headers_of("a.img.gz").back() == "a.hdr.gz");
  CHECK(usual_headers_of("a.png").empty());
  CHECK((is_header_name("a.hdr.gz") && !is_header_name("a.mhd.gz")));
}

TEST_CASE("a volume is described in its folder or above it", "[conventions]") {
  CHECK(descriptions_of("imagesTr/a.nii.gz") == Names{"dataset.json", "../dataset.json"});
  CHECK(descriptions_of("a.png").empty());
  CHECK((is_nnunet_folder("imagesTs.tar") && !is_nnunet_folder("labelsTr")));
}

TEST_CASE("what tools leave in folders is known", "[conventions]") {
  for (const char* const path : {".git/a.png", "b/._a.png", "__MACOSX/a.png", "a.tif.ovr"}) CHECK(is_ignored(path));
  for (const char* const path : {"../a.png", "./a.png", "a.b/c.png"}) CHECK_FALSE(is_ignored(path));
  CHECK(is_hub_blob("x/blobs/" + std::string(64, 'a')));
  CHECK_FALSE(is_hub_blob("x/blobs/" + std::string(64, 'g')));
  CHECK_FALSE(is_hub_blob("x/" + std::string(40, 'a')));
  CHECK((is_transform_cache_name("d/cache-1f.arrow") && !is_transform_cache_name("cache-1f/data.arrow")));
}

TEST_CASE("a list may lie below its dataset", "[conventions]") {
  CHECK(depth_of_list("/voc/ImageSets/Main", "train.txt") == 2);
  CHECK(depth_of_list("/coco/annotations", "instances.json") == 1);
  CHECK(depth_of_list("/coco/annotations", "train.txt") == 0);
}

TEST_CASE("the nearest name says what an array holds", "[conventions]") {
  CHECK(names_labels("", "masks/7.npy"));
  CHECK_FALSE(names_labels("image", "masks/7.npz"));
  CHECK(hint_of_names("", "d/tile_7.npy") == ArrayHint::sample);
  CHECK(hint_of_names("", "7/a.npy") == ArrayHint::sample);
  CHECK(hint_of_names("data", "a.h5") == ArrayHint::none);
  CHECK(hint_of_names("", "d/batch_7.npy") == ArrayHint::stack);
  CHECK((names_one_image("img") && !names_one_image("images") && !names_one_image("image_size")));
}

TEST_CASE("published labels have ranks and ignored values", "[conventions]") {
  CHECK(rank_of_label("a_gtFine_labelIds.png") < rank_of_label("a_gtFine_labelTrainIds.png"));
  CHECK(rank_of_label("a_gtFine_labelTrainIds.png") < rank_of_label("a_gtFine_color.png"));
  CHECK(usual_ignore_label("SegmentationClass/a.png") == 255);
  CHECK_FALSE(usual_ignore_label("masks/a.png"));
}

}  // namespace
}  // namespace pixstat::test
