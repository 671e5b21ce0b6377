// .npy and .npz files.
#include <fmt/core.h>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/archives/archive.hpp"
#include "core/formats/arrays/array_stack.hpp"
#include "core/formats/arrays/numpy_header.hpp"
#include "core/formats/format.hpp"
#include "core/layout/words.hpp"

namespace pixstat {
namespace {

bool is_npy(Bytes head, std::string_view /*name*/) {
  return has_at(head, 0, "\x93NUMPY");
}

/// Looks at the first rows, without moving on.
bool begins_one_hot(Stream& stream, const NumpyHeader& header, size_t sample_bytes) {
  constexpr uint64_t max_classes = 32'768;
  const Shape& shape = header.shape;
  if (shape.size() != 2 || header.fortran_order || shape[1] == 0 || shape[1] > max_classes) return false;
  const size_t row_bytes = shape[1] * sample_bytes;
  for (Bytes rows = stream.peek(std::min<uint64_t>(shape[0], 32) * row_bytes); rows.size() >= row_bytes;
       rows = rows.subspan(row_bytes)) {
    size_t set = 0;
    for (size_t at = 0; at < row_bytes; at += sample_bytes)
      set += as_text(rows.subspan(at, sample_bytes)).find_first_not_of('\0') != std::string_view::npos ? 1U : 0U;
    if (set != 1) return false;
  }
  return true;
}

/// An array whose header has been read.
struct NumpyArray {
  Stream& stream;
  NumpyHeader header = read_numpy_header(stream);

  AxesOrVerdict reading(std::string_view path, std::string_view key, const ReadOptions& options) const {
    const auto stored = header.stored_type();
    if (stored) {
      return decide_axes({header.shape, "", path, key, begins_one_hot(stream, header, stored->bytes())}, options);
    }
    if (header.shape.size() < 3)
      return Skipped{header.descr.ends_with('O') ? "pickled array" : "array of text, records or complex numbers"};
    return Rejected{ProblemKind::unsupported,
                    fmt::format("arrays of type '{}' are not supported; save it as integers or floats",
                                header.descr.substr(0, 16))};
  }

  std::unique_ptr<Reader> open(AxesOrVerdict axes) const {
    return open_array_stack(stream, std::move(axes), header.stored_type().value_or(StoredType()), header.fortran_order);
  }
};

/// Reads the array that --key names, or else the only one that can hold images, and the label maps beside it.
class Npz : public Reader {
 public:
  Npz(Stream& stream, std::string_view path, const ReadOptions& options)
      : zip_(zip_format.open(stream, "", options)), path_(path), options_(options) {}

  std::optional<Entry> next() override {
    while (zip_) {
      if (auto member = array_ ? array_->next() : std::nullopt) {
        member->name = join_path(name_, member->name);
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
    const NumpyArray array{stream};
    const std::string shape = shape_text(array.header.shape);
    all_.push_back(fmt::format("{} {}", printable(key), shape));
    if (key != options_.key && is_label_name(key)) {
      if (options_.key.empty() || options_.wants_labels) visit_labels(key, array);
      return;
    }
    if (!options_.key.empty() && key != options_.key) return;

    AxesOrVerdict reading = array.reading(path_, key, options_);
    auto* const verdict = std::get_if<Verdict>(&reading);
    if (verdict != nullptr && options_.key.empty() && array.header.shape.size() < 3) {
      if (!table_ || tells_more(*verdict)) table_ = std::move(*verdict);
      return;
    }
    candidates_.push_back(fmt::format("--key {} for {}", shell_quoted(printable(key)), shape));
    if (candidates_.size() > 1) return;
    if (verdict == nullptr) images_ = std::get<ArrayAxes>(reading);
    name_ = key;
    array_ = array.open(std::move(reading));
  }

  /// Whether it is about an array that may hold images after all.
  static bool tells_more(const Verdict& verdict) {
    const auto* const skipped = std::get_if<Skipped>(&verdict);
    return skipped == nullptr || skipped->note;
  }

  void visit_labels(const std::string& key, const NumpyArray& array) {
    if (!images_ && table_ && tells_more(*table_) && array.header.shape.size() < 3) return;
    ReadOptions like_images = options_;
    if (images_ && images_->row_rank == 0) like_images.axes = images_->letters;
    AxesOrVerdict reading = array.reading(path_, key, like_images);
    auto* const axes = std::get_if<ArrayAxes>(&reading);
    if (axes == nullptr) return;
    if (images_ && (axes->size("H") != images_->size("H") || axes->size("W") != images_->size("W"))) return;
    // In a path, "y" marks labels only as an array's file name.
    name_ = find_marker(key).word.empty() ? key + ".npy" : key;
    has_labels_ = true;
    if (!axes->doubt) axes->doubt = Skipped{"", Note::label_array};
    array_ = array.open(std::move(reading));
  }

  std::optional<Entry> verdict() const {
    const auto ask = [](std::string message) { return Entry{"", AmbiguousInput{std::move(message)}}; };
    if (candidates_.size() == 1) return std::nullopt;
    if (candidates_.size() > 1) return ask("holds several arrays of images; choose one: " + list_of(candidates_));
    if (!options_.key.empty())
      return ask(fmt::format("has no array '{}'; it holds {}", printable(options_.key), list_of(all_)));
    if (!has_labels_) return Entry{"", table_.value_or(Skipped{"imageless .npz file"})};
    if (!table_ || !tells_more(*table_)) return std::nullopt;
    // The labels must not count in place of their images.
    const auto* const skipped = std::get_if<Skipped>(&*table_);
    return skipped != nullptr ? ask("holds labels beside a " + skipped->what) : Entry{"", *table_};
  }

  std::unique_ptr<Reader> zip_;
  std::string path_;
  const ReadOptions& options_;
  std::vector<std::string> all_;
  std::vector<std::string> candidates_;
  std::optional<ArrayAxes> images_;
  /// Why an array of fewer than three axes was not read, in case there is no other.
  std::optional<Verdict> table_;
  bool has_labels_ = false;
  /// Of the array that is being read.
  std::string name_;
  std::unique_ptr<Reader> array_;
};

std::unique_ptr<Reader> open_npy(Stream& stream, std::string_view path, const ReadOptions& options) {
  const NumpyArray array{stream};
  return array.open(array.reading(path, "", options));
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

std::unique_ptr<Reader> open_npz(Stream& stream, std::string_view path, const ReadOptions& options) {
  return std::make_unique<Npz>(stream, path, options);
}

}  // namespace

extern const Format npy_format{.name = "NumPy array", .extensions = ".npy", .matches = is_npy, .open = open_npy};
extern const Format npz_format{.name = "NumPy archive", .extensions = ".npz", .matches = is_npz, .open = open_npz};

}  // namespace pixstat
