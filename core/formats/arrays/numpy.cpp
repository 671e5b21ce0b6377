// .npy and .npz files.
#include <fmt/core.h>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/archives/archive.hpp"
#include "core/formats/arrays/numpy_header.hpp"
#include "core/formats/format.hpp"

namespace pixstat {
namespace {

bool is_npy(Bytes head, std::string_view /*name*/) {
  return has_at(head, 0, "\x93NUMPY");
}

Skipped no_images(const NumpyHeader& header) {
  if (header.descr.ends_with('O')) return {"pickled array"};
  const auto& shape = header.shape;
  const bool could_be_an_image = shape.size() == 2 && shape[0] >= 16 && shape[1] >= 16;
  return {fmt::format("{}-axis array", shape.size()),
          could_be_an_image ? std::optional(Note::flat_array) : std::nullopt};
}

std::unique_ptr<Reader> open_array(Stream& stream, const NumpyHeader& header, const ReadOptions& options) {
  if (!header.may_hold_images()) return only({"", no_images(header)});
  auto layout = layout_of(header, options.channels_first);
  if (auto* const question = std::get_if<AmbiguousInput>(&layout)) return only({"", std::move(*question)});
  if (auto* const rejected = std::get_if<Rejected>(&layout)) return only({"", std::move(*rejected)});
  return open_array_stack(stream, std::get<ArrayLayout>(layout));
}

/// Reads the array that --key names, or else the only one that can hold images.
class Npz : public Reader {
 public:
  Npz(Stream& stream, const ReadOptions& options) : zip_(zip_format.open(stream, "", options)), options_(options) {}

  std::optional<Entry> next() override {
    while (zip_) {
      if (auto member = array_ ? array_->next() : std::nullopt) {
        member->name = join_path(key_, member->name);
        return member;
      }
      array_.reset();
      const auto entry = zip_->next();
      if (!entry) {
        zip_.reset();
        return verdict();
      }
      if (const auto* const file = std::get_if<MemberFile>(&entry->content)) visit(entry->name, *file->stream);
    }
    return std::nullopt;
  }

 private:
  void visit(std::string_view name, Stream& stream) {
    if (!is_npy(stream.peek(sniff_bytes), name)) return;
    const std::string key(name.ends_with(".npy") ? without_extension(name) : name);
    const NumpyHeader header = read_numpy_header(stream);
    const std::string described = fmt::format("{} {}", printable(key), header.shape_text());
    all_.push_back(described);
    if (options_.key.empty() ? !header.may_hold_images() : key != options_.key) return;
    candidates_.push_back(described);
    if (candidates_.size() > 1) return;
    key_ = key;
    array_ = open_array(stream, header, options_);
  }

  std::optional<Entry> verdict() const {
    if (candidates_.size() == 1) return std::nullopt;
    if (candidates_.size() > 1) {
      return Entry{"", AmbiguousInput{fmt::format("holds several arrays of images; choose one with --key: {}",
                                                  list_of(candidates_))}};
    }
    if (options_.key.empty()) return Entry{"", Skipped{"imageless .npz file"}};
    return Entry{"",
                 AmbiguousInput{fmt::format("has no array '{}'; it holds {}", printable(options_.key), list_of(all_))}};
  }

  std::unique_ptr<Reader> zip_;
  const ReadOptions& options_;
  std::vector<std::string> all_;
  std::vector<std::string> candidates_;
  std::string key_;
  std::unique_ptr<Reader> array_;
};

std::unique_ptr<Reader> open_npy(Stream& stream, std::string_view /*name*/, const ReadOptions& options) {
  return open_array(stream, read_numpy_header(stream), options);
}

bool is_npz(Bytes head, std::string_view name) {
  if (!zip_format.matches(head, name) || name.ends_with(".zip")) return false;
  if (name.ends_with(".npz")) return true;
  // With no name to go by, the first member decides.
  constexpr size_t name_at = 30;
  if (head.size() < name_at) return false;
  const std::string_view first = as_text(head).substr(name_at, load_little_endian<uint16_t>(&head[26]));
  return first.ends_with(".npy") && folder_of(first).empty();
}

std::unique_ptr<Reader> open_npz(Stream& stream, std::string_view /*name*/, const ReadOptions& options) {
  return std::make_unique<Npz>(stream, options);
}

}  // namespace

extern const Format npy_format{.name = "NumPy array", .extensions = ".npy", .matches = is_npy, .open = open_npy};
extern const Format npz_format{.name = "NumPy archive", .extensions = ".npz", .matches = is_npz, .open = open_npz};

}  // namespace pixstat
