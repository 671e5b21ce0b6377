#include "core/checks/notes.hpp"

#include <fmt/core.h>

#include <array>

#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat {
namespace {

struct Wording {
  std::string_view kind;
  std::string_view text;
};

/// In the order of Note.
constexpr std::array wordings{
    Wording{"pages", "only the first page of a TIFF with more is counted; tiffsplit makes a file of each"},
    Wording{"alpha_dropped",
            "the last band was dropped as alpha, but in such a file it is often near infrared; "
            "--color bands keeps it"},
    Wording{"stray_data", "a JPEG has stray bytes after pixel data, which are padding or damage; it was counted"},
    Wording{"arrays_skipped",
            "an array that lies beside ordinary images was skipped, as a likely copy of them; "
            "--include '*.np[yz]' counts the arrays instead"},
    Wording{"flat_arrays",
            "an array of two axes was skipped, since it may be a table; if it is an image, save it as "
            "array[..., None]"},
    Wording{"unpacked_copy", "an archive lies beside its own unpacked copy, so its images are counted twice"},
    Wording{"channels_dropped", "only R, G and B of an EXR with more channels are counted"},
    Wording{"unwritten_tiles",
            "a TIFF's strips or tiles that were never written are counted as 0; it is sparse or unfinished, and "
            "--nodata 0 leaves them out"},
    Wording{"zeros_in_tar",
            "a tar has a long run of zeros, which is padding, or members that a download has not yet filled in"},
    Wording{"overlapping_sources", "a source is also part of another, so its images are counted twice"},
    Wording{"gray_stack",
            "an array was read as gray images along its first axis; if it is one scene of many bands, save it as "
            "array[None], and if not, as array[..., None]"},
};

}  // namespace

void Notes::add(Note note, std::string_view path, size_t within_at) {
  add(note, {1, std::string(path), within_at});
}

void Notes::add(Note note, const Files& more) {
  Files& files = files_[note];
  const uint64_t count = files.count + more.count;
  if (files.count == 0 || more.path < files.path) files = more;
  files.count = count;
}

void Notes::merge(const Notes& other) {
  for (const auto& [note, files] : other.files_) add(note, files);
}

std::vector<Warning> Notes::warnings() const {
  std::vector<Warning> warnings;
  for (const auto& [note, files] : files_) {
    const Wording& wording = wordings.at(static_cast<size_t>(note));
    const std::string others = files.count > 1 ? fmt::format(" and {} more", with_commas(files.count - 1)) : "";
    Warning warning{std::string(wording.kind), fmt::format("{}{}: {}", printable(files.path), others, wording.text)};
    if (note == Note::unpacked_copy) {
      const std::string glob =
          files.count > 1 ? '*' + glob_escaped(extension_of(files.path))
                          : glob_escaped(files.within_at < files.path.size() ? files.path.substr(files.within_at)
                                                                             : name_in(files.path));
      warning.message += "; add --exclude " + shell_quoted(printable(glob));
      warning.exclude = {glob};
    }
    warnings.push_back(std::move(warning));
  }
  return warnings;
}

}  // namespace pixstat
