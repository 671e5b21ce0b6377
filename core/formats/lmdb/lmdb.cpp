// What the values of an LMDB database are: images, Caffe's Datums, labels, or something that has to be reported.
#include <fmt/ranges.h>

#include "core/base/path.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/arrays/strided_array.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/lmdb/database.hpp"
#include "core/formats/lmdb/datum.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline formats {
namespace {

/// Longer text may be an image in Base64.
constexpr size_t max_label_text_bytes = 1024;
/// A number or a few, in any encoding.
constexpr size_t max_label_bytes = 32;

using Content = decltype(Entry::content);

bool has_control_bytes(Bytes bytes) {
  return std::ranges::any_of(bytes, [](uint8_t byte) { return byte < ' ' && (byte < '\t' || byte > '\r'); });
}

/// Keys that are not ASCII text, such as packed numbers, are shown in hexadecimal.
std::string key_as_name(std::string_view key) {
  const bool is_text = std::ranges::all_of(key, [](char letter) { return letter >= ' ' && letter <= '~'; });
  return is_text ? std::string(key) : fmt::format("{:02x}", fmt::join(as_bytes(key), ""));
}

/// By its first word, since the rest may be a file's name: "label-000000001", "num-samples", "__keys__".
bool is_metadata_key(std::string_view name) {
  const std::string_view word = next_run(name);
  return is_one_of(word, "label labels num len length keys meta metadata classes bbox boxes caption captions path");
}

/// As in "image-000000001" and "image_hr-000000001".
bool is_image_key(std::string_view name) {
  return is_one_of(next_run(name), "image") && !is_one_of(next_run(name), "path name id size");
}

Failed unreadable_value(Bytes value) {
  const auto is_in = [&](uint8_t low, uint8_t high) { return value[0] >= low && value[0] <= high; };
  std::string_view what = "neither an image nor Caffe's Datum (for raw bytes, set the option shape)";
  if (value.size() > 2 && is_in(0x81, 0x9F)) what = "not an image, but perhaps MessagePack";
  if (value.size() > 2 && is_in(0x80, 0x80) && value.back() == '.') what = "a pickle";
  return {
      ProblemKind::unsupported,
      fmt::format("the value is {}; write the images into a folder or a tar, or pipe such a tar to pixstat -", what)};
}

class LmdbReader final : public Reader {
 public:
  LmdbReader(Stream& stream, const ReadOptions& options) : stream_(stream), cursor_(stream), options_(options) {}

  std::optional<Entry> next() override {
    std::optional<LmdbRecord> record = cursor_.next();
    if (!record) return finish();
    std::string name = join_path(key_as_name(record->database), key_as_name(record->key));
    if (!record->value) return Entry{name, Failed{ProblemKind::unsupported, "the key has several values (dupsort)"}};
    Content content = content_of(name, std::move(*record->value));
    return Entry{std::move(name), std::move(content)};
  }

 private:
  std::optional<Entry> finish() {
    if (!stream_.seekable_size()) stream_.drain();
    if (!std::exchange(has_unknown_order_, false)) return std::nullopt;
    return Entry{"", Skipped{"", Note::channel_order}};
  }

  Content content_of(std::string_view name, Buffer value) try {
    const Bytes bytes = value.bytes();
    const bool is_raw = !options_.shape.empty() && bytes.size() == product_of(options_.shape);
    if (is_raw && !is_metadata_key(name)) return raw_image(std::move(value));
    if (std::optional<Datum> datum = read_datum(bytes)) {
      has_unknown_order_ = has_unknown_order_ || datum->has_unknown_order;
      return std::move(datum->image);
    }
    // A word may begin like an image.
    const bool is_label_text = bytes.size() <= max_label_text_bytes && !has_control_bytes(bytes);
    if (!is_label_text && sniff(bytes) != nullptr) return encoded_image(std::move(value));
    if (is_metadata_key(name) && !is_image_name(name)) return metadata();
    if (bytes.empty() || (is_label_text && (is_image_key(name) || is_image_name(name))))
      return encoded_image(std::move(value));  // Its decoding says what is there instead.
    if (is_label_text || (bytes.size() <= max_label_bytes && !is_image_key(name))) return metadata();
    return unreadable_value(bytes);
  } catch (const BadImage& error) {
    return Failed{error.kind(), error.what()};
  }

  static Content metadata() { return Skipped{"LMDB label"}; }
  static Content encoded_image(Buffer value) {
    return image_unit(std::make_shared<MemorySource>(std::move(value)), "");
  }

  Content raw_image(Buffer value) const {
    AxesOrUnread reading = axes_of_rows(1, options_);
    if (auto* const unread = std::get_if<Unread>(&reading)) return std::move(*unread);
    return strided_unit(std::make_shared<StridedArray>(StridedArray::dense(std::get<ArrayAxes>(reading), {})),
                        std::make_shared<MemorySource>(std::move(value)));
  }

  Stream& stream_;
  LmdbCursor cursor_;
  const ReadOptions& options_;
  bool has_unknown_order_ = false;
};

std::unique_ptr<Reader> open_lmdb(Stream& stream, std::string_view /*path*/, const ReadOptions& options) {
  return std::make_unique<LmdbReader>(stream, options);
}

}  // namespace

extern const Format lmdb_format{
    .name = "LMDB database",
    .extensions = ".lmdb",
    .is_name = [](std::string_view name) { return name == "data.mdb"; },
    .matches = [](Bytes head, std::string_view) { return begins_as_lmdb(head); },
    .open = open_lmdb,
    .shares_name = [](std::string_view name, const ReadOptions&) { return has_extension(name, ".mdb"); }};

}  // namespace pixstat::inline formats
