// .npy and .npz files.
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/archives/archive.hpp"
#include "core/formats/arrays/array_choice.hpp"
#include "core/formats/arrays/array_stack.hpp"
#include "core/formats/arrays/numpy_header.hpp"
#include "core/formats/format.hpp"

namespace pixstat::inline formats {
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

  AxesOrUnread reading(std::string_view path, std::string_view key, const ReadOptions& options) const {
    const auto stored = header.stored_type();
    if (!stored) return header.why_unread();
    return decide_axes({header.shape, "", path, key, begins_one_hot(stream, header, stored->bytes())}, options);
  }

  std::unique_ptr<Reader> open(AxesOrUnread axes) const {
    return open_array_stack(stream, std::move(axes), header.stored_type().value_or(StoredType()), header.fortran_order);
  }
};

class Npz : public Reader {
 public:
  Npz(Stream& stream, std::string_view path, const ReadOptions& options)
      : zip_(zip_format.open(stream, "", options)),
        path_(path),
        choice_(options, ".npz file without images", !options.keys.empty()) {}

  std::optional<Entry> next() override {
    while (zip_) {
      if (auto member = array_ ? array_->next() : std::nullopt) return chosen_->of_file(std::move(*member));
      array_.reset();
      const auto entry = zip_->next();
      if (!entry) {
        zip_.reset();
        return choice_.unread();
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
    const auto read = [&](const ReadOptions& options) { return array.reading(path_, key, options); };
    chosen_ = choice_.consider(key, array.header.shape, array.header.descr, read);
    if (chosen_) array_ = array.open(chosen_->reading);
  }

  std::unique_ptr<Reader> zip_;
  std::string path_;
  ArrayChoice choice_;
  /// The array that is being read.
  std::optional<ArrayChoice::Chosen> chosen_;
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

extern const Format npy_format{
    .name = "NumPy array", .extensions = ".npy", .matches = is_npy, .open = open_npy, .is_array = true};
extern const Format npz_format{
    .name = "NumPy archive", .extensions = ".npz", .matches = is_npz, .open = open_npz, .is_array = true};

}  // namespace pixstat::inline formats
