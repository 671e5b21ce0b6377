#include "core/checks/notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/advice.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline checks {
namespace {

struct Wording {
  std::string_view kind;
  /// Empty for a note that is only evidence for another, or for an export's warning.
  std::string_view text;
  /// The rule warns only if some file has this note too.
  std::optional<Note> only_with;
};

/// In the order of Note.
constexpr std::array wordings{
    Wording{"pages",
            "this TIFF has several pages, and only the first page was counted. If all pages have the same size and "
            "type, read them with the option axes, which can name every axis of tifffile's shape, as in ZCHW or HWC. "
            "Otherwise, split the file with tiffsplit"},
    Wording{"alpha_dropped", "the last band was dropped as alpha, but in such a file it is often near infrared"},
    Wording{"stray_data",
            "this JPEG has extra bytes after its pixel data, which may be padding or damage; it was counted"},
    Wording{"arrays_skipped",
            "an array was skipped, because ordinary images are stored with it and it is probably a copy of them"},
    Wording{"flat_arrays",
            "an array of two axes was skipped, since it may be a table; if each row is an image, give its size with "
            "the option shape; scan arrays of more axes separately"},
    // Only stored documents have this one.
    Wording{"unpacked_copy",
            "an archive is in the same folder as its unpacked copy, and its images were counted twice; scan again"},
    Wording{"channels_dropped", "this EXR has more channels than R, G and B, and only those three were counted"},
    Wording{"unwritten_tiles",
            "a TIFF's strips or tiles that were never written are counted as 0; it is sparse or unfinished"},
    Wording{"zeros_in_tar",
            "this tar has a long run of zeros; that is either padding, or a sign of an unfinished download"},
    // Only stored documents have this one.
    Wording{"overlapping_sources", "a source is also part of another, and its images were counted twice; scan again"},
    // Only stored documents have this one.
    Wording{"gray_stack", "an array was read as gray images along its first axis, but may be one image of many bands"},
    Wording{"unlabelled", "an image has no label, so the option foreground counted none of its pixels"},
    Wording{"zero_is_a_class",
            "0 is a class in these labels, such as the road, and the option foreground left it out as background"},
    Wording{"label_arrays",
            "an array that is named like labels was counted as images; the option key reads only the array it names"},
    Wording{
        "images_missing",
        "a file has or describes more images than were counted. The others are missing from the file, or differ from "
        "the first in size or channels. In FITS, they may have another name; choose an extension with the option key"},
    Wording{"channels_elsewhere",
            "an OME-TIFF has only some of its image's channels, and the others are in other files; if the result has "
            "too few channels, name the channel of each file with the option channel_pattern"},
    Wording{"sidecar_ignored",
            "GDAL's mask or nodata value was not applied, because pixstat reads such sidecar files only for TIFF; "
            "convert the image to TIFF with gdal_translate"},
    Wording{"sidecar_late",
            "GDAL's mask or nodata value was not applied, because its image is missing, or came earlier in a pipe; "
            "scan the archive as a file, or pack it with tar --sort=name"},
    Wording{"monochrome1",
            "a MONOCHROME1 image, where low values are white, is counted as stored together with MONOCHROME2 images, "
            "where they are black; if your loader inverts it, these numbers do not fit",
            Note::monochrome2},
    Wording{"monochrome2", ""},
    Wording{"fill_counted",
            "samples that equal the Zarr array's fill_value were counted, but some readers take them as missing; to "
            "leave them out, set the option nodata to the fill_value in the array's metadata"},
    Wording{"channel_order",
            "the planes of Caffe's Datums are counted in their stored order, which the file does not name; if it was "
            "made from image files, as by convert_imageset, the channels shown as R, G, B are B, G, R"},
    Wording{"frames_scaled", "a clip changes its size, so its frames were scaled to that of the first, as FFmpeg does"},
    Wording{"video_streams", "this file has several video streams, and only the first was counted"},
    Wording{"ignore_label", ""},
    Wording{"default_padding",
            "an image that is not 8-bit was padded with 114, which is gray only for values from 0 to 255; choose the "
            "value with the option fill"},
    Wording{
        "padding_rounded",
        "the value of the option fill does not fit an image's type, so it was padded with the nearest value that does"},
    Wording{"no_stored_chunk",
            "a Zarr image has no stored chunk, so all of it was read as the fill value; it is blank, or was never "
            "written"},
    Wording{"fill_hidden", "samples of 0 were left out, as in xarray, since that is the Zarr 2 array's fill value"},
    Wording{"never_written", ""},
    Wording{"without_coordinate",
            "a variable lacks a coordinate that the option 'where' names, so that condition left none of it out"},
    Wording{"folds",
            "a column of numbers divides the rows, as into folds, and all were counted; the option 'where' leaves out "
            "those that are not for training"},
    Wording{"splits_in_list",
            "this table divides the images into splits or folds, but all images were counted; to use the table, give "
            "it as the list"},
};
static_assert(wordings.size() == note_count);

std::string glob_of_arrays(std::string_view path) {
  const std::string_view ending = path.substr(without_extension(without_compression(path)).size());
  return ending == ".npy" || ending == ".npz" ? "*.np[yz]" : '*' + glob_escaped(ending);
}

std::vector<Advice> advice_for(Note note, const Notes::Files& noted) {
  const auto axes = [](const char* letters, const char* reading) { return Advice{{{"axes", letters}}, reading}; };
  switch (note) {
    case Note::more_pages:
      return {axes("CHW", "the pages are bands"), axes("ZHW", "the pages are slices")};
    case Note::alpha_dropped:
      return {{{{"color", "bands"}}, "every band"}};
    case Note::array_beside_images:
      return {with_globs("include", {glob_of_arrays(noted.path)}, "with the arrays instead")};
    case Note::unwritten_pieces:
      return {{{{"nodata", "0"}}, "without them"}};
    case Note::scene:
      return {axes("NHW", "gray images"), axes("CHW", "one image, bands first"), axes("HWC", "one image, bands last")};
    case Note::fill_hidden:
      return {{{{"nodata", "none"}}, "if they are data"}};
    default:
      return noted.advice;
  }
}

}  // namespace

std::string_view name_of(Note note) {
  return wordings.at(static_cast<size_t>(note)).kind;
}

std::optional<Note> parse_note(std::string_view name) {
  const auto* const found = std::ranges::find(wordings, name, &Wording::kind);
  return found == wordings.end() ? std::nullopt : std::optional(static_cast<Note>(found - wordings.begin()));
}

void Notes::add(Note note, const Files& more) {
  Files& known = files[note];
  const uint64_t count = known.count + more.count;
  if (known.count == 0 || more.path < known.path) known = more;
  known.count = count;
}

void Notes::merge(const Notes& other) {
  for (const auto& [note, more] : other.files) add(note, more);
}

std::vector<Warning> Notes::warnings() const {
  std::vector<Warning> warnings;
  for (const auto& [note, noted] : files) {
    const Wording& wording = wordings.at(static_cast<size_t>(note));
    if (wording.text.empty() || (wording.only_with && !files.contains(*wording.only_with))) continue;
    const std::string others = noted.count > 1 ? fmt::format(" and {} more", with_commas(noted.count - 1)) : "";
    warnings.push_back({std::string(wording.kind), fmt::format("{}{}: {}", printable(noted.path), others, wording.text),
                        advice_for(note, noted)});
  }
  return warnings;
}

}  // namespace pixstat::inline checks
