#include "core/conventions/words.hpp"

#include <algorithm>
#include <array>

#include "core/base/path.hpp"
#include "core/conventions/companions.hpp"

namespace pixstat::inline conventions {
namespace {

/// A word that contains one of these is a marker, as in "labelsTr" and "SegmentationClass".
constexpr std::array<std::string_view, 16> marker_roots{
    "label",  "mask",     "annot",    "segment",  "truth",    "gtfine", "gtcoarse", "trimap",
    "target", "semantic", "panoptic", "instance", "pixelmap", "manual", "depth",    "disparity"};
constexpr std::array<std::string_view, 19> marker_words{"gt",     "gts", "ann",  "anns", "anno",  "seg",    "segs",
                                                        "segmap", "lbl", "lbls", "msk",  "matte", "mattes", "disp",
                                                        "scl",    "tci", "aot",  "wvp",  "qa"};
constexpr std::array<std::string_view, 13> preview_words{"preview",    "previews",  "thumb",      "thumbs", "thumbnail",
                                                         "thumbnails", "quicklook", "quicklooks", "browse", "overview",
                                                         "logo",       "icon",      "icons"};
constexpr std::string_view image_words =
    "image images jpegimages img imgs im rgb input inputs leftimg rightimg photo photos sat raw "
    "volume volumes original";

char lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

bool is_same_letter(char any_case, char lower_case) {
  return lower(any_case) == lower_case;
}

bool equals(std::string_view text, std::string_view known) {
  return std::ranges::equal(text, known, is_same_letter);
}

std::string_view marker_word(std::string_view letters) {
  if (letters.size() < 2 || is_digit(letters[0])) return {};
  for (const std::string_view word : marker_words) {
    if (equals(letters, word)) return word;
  }
  for (const std::string_view root : marker_roots) {
    for (size_t at = 0; at + root.size() <= letters.size(); ++at) {
      if (lower(letters[at]) == root[0] && equals(letters.substr(at, root.size()), root)) return root;
    }
  }
  return {};
}

bool is_image_word(std::string_view letters) {
  return is_one_of(letters, image_words) || is_nnunet_folder(letters);
}

}  // namespace

std::string_view next_run(std::string_view& text) {
  const auto* first = text.begin();
  while (first != text.end() && !is_letter(*first) && !is_digit(*first)) ++first;
  const auto* end = first;
  while (end != text.end() && (is_digit(*first) ? is_digit(*end) : is_letter(*end))) ++end;
  text = {end, text.end()};
  return {first, end};
}

bool is_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

bool is_one_of(std::string_view word, std::string_view words) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  for (size_t at = 0; (at = words.find(lower(word[0]), at)) != std::string_view::npos; ++at) {
    const size_t end = at + word.size();
    const bool is_whole = (at == 0 || words[at - 1] == ' ') && (end >= words.size() || words[end] == ' ');
    if (is_whole && equals(word, words.substr(at, word.size()))) return true;
  }
  return false;
}

bool has_word(std::string_view name, std::string_view words) {
  for (std::string_view run; !(run = next_run(name)).empty();) {
    if (is_one_of(run, words)) return true;
  }
  return false;
}

Marker find_marker(std::string_view name) {
  // Arrays are often called x and y, and CamVid's labels end in _L.
  const bool is_array = name.ends_with(".npy");
  std::string_view rest = name;
  for (std::string_view run; !(run = next_run(rest)).empty();) {
    if (const std::string_view word = marker_word(run); !word.empty()) return {word, run};
    if (is_array && equals(run, "y")) return {"y", run};
    if (run == "L" && without_extension(name).ends_with("_L")) return {"l", run};
  }
  return {};
}

bool is_depth_marker(std::string_view word) {
  return is_one_of(word, "depth disparity disp");
}

bool is_auxiliary_marker(std::string_view word) {
  return is_one_of(word, "scl tci aot wvp qa");
}

bool has_image_word(std::string_view name) {
  for (std::string_view run; !(run = next_run(name)).empty();) {
    if (is_image_word(run)) return true;
  }
  return false;
}

bool has_preview_word(std::string_view name) {
  for (std::string_view run; !(run = next_run(name)).empty();) {
    const auto is_run = [&](std::string_view word) { return equals(run, word); };
    if (std::ranges::any_of(preview_words, is_run)) return true;
  }
  return false;
}

bool is_modality_word(std::string_view word) {
  return is_one_of(word,
                   "rgb nir ir infrared thermal lwir sar radar optical flow normals albedo dem dsm pan panchromatic "
                   "noisy blur blurred blurry hazy lr hr");
}

bool is_generic_name(std::string_view name) {
  constexpr std::string_view words =
      "label labels labelids instanceids instances mask masks annotations segmentation segmentations class classes "
      "ground truth gtfine gtcoarse trimap trimaps target targets depth disparity auxiliary stray data color colors "
      "left right low high pre post before after clean clear sharp normal final output visible hand sen sentinel "
      "landsat ct mr mri pet pt flair observation cam camera top front back side wrist frame frames imagestr labelstr";
  for (std::string_view run; !(run = next_run(name)).empty();) {
    const bool is_known = is_one_of(run, words) || is_image_word(run) || is_modality_word(run) ||
                          std::ranges::count(marker_words, lower_case(run)) > 0;
    if (run.size() > 1 && !is_known) return false;
  }
  return true;
}

bool is_role_word(std::string_view letters) {
  return is_image_word(letters) || is_one_of(letters, "x y l data color colors training test jpg jpeg png tif") ||
         !marker_word(letters).empty();
}

}  // namespace pixstat::inline conventions
