// A record is its length in 8 bytes, their checksum, the payload and its checksum.
#include <fmt/format.h>
#include <isa-l/crc.h>

#include <algorithm>
#include <limits>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/base/unit_facts.hpp"
#include "core/formats/format.hpp"
#include "core/formats/tables/row_filter.hpp"
#include "core/formats/tables/tf_example.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t checksum_bytes = 4;
constexpr size_t header_bytes = 8 + checksum_bytes;
/// Protocol buffers end here.
constexpr uint64_t max_record_bytes = std::numeric_limits<int>::max();

/// Whether the bytes end in the masked CRC-32C of the rest.
bool ends_in_checksum(Bytes bytes) {
  const size_t size = bytes.size() - checksum_bytes;
  const uint32_t crc = ~crc32_iscsi(const_cast<uint8_t*>(bytes.data()), static_cast<int>(size), ~0U);
  return std::rotr(crc, 15) + 0xA282EAD8 == load_little_endian<uint32_t>(&bytes[size]);
}

class TfRecord : public Reader {
 public:
  TfRecord(Stream& stream, std::string_view path, const ReadOptions& options)
      : stream_(stream), path_(path), options_(options) {}

  std::optional<Entry> next() override {
    while (next_image_ == images_.size()) {
      if (stream_.peek(1).empty()) return remark();
      const auto length = load_little_endian<uint64_t>(read_verified(8).data());
      if (length > max_record_bytes) throw BrokenContainer(fmt::format("has more than 2 GiB in record {}", record_));
      list_record(read_verified(length).bytes());
      ++record_;
    }
    return std::move(images_[next_image_++]);
  }

 private:
  void list_record(Bytes example) {
    std::map<std::string, std::string> cells;
    if (!filter_ || filter_->reads_rows()) cells = cells_in_example(example);
    const CellOf cell_of = [&](size_t column) { return cells[features_[column]]; };
    if (!filter_) {
      for (const auto& [name, cell] : cells) features_.push_back(name);
      filter_.emplace(text_columns(features_), options_);
      filter_->require_columns(path_);
      filter_->find_splits([&](size_t column) { return std::vector{cell_of(column)}; });
    }
    if (!filter_->takes(cell_of)) return;
    images_ = images_in_example(example, record_, options_);
    next_image_ = 0;
    const std::shared_ptr<const UnitFacts> row = filter_->facts_of(cell_of);
    for (Entry& image : images_) image.facts = image.facts ? in_column(row, image.facts->variable->name) : row;
  }

  std::optional<Entry> remark() {
    std::optional<Skipped> said = filter_ ? filter_->remark() : std::nullopt;
    filter_.reset();
    return said ? std::optional(Entry{"", std::move(*said)}) : std::nullopt;
  }

  Buffer read_verified(size_t size) {
    Buffer bytes = stream_.read_up_to(size + checksum_bytes);
    if (bytes.size() < size + checksum_bytes) throw BrokenContainer(fmt::format("is cut short in record {}", record_));
    if (!ends_in_checksum(bytes.bytes()))
      throw BrokenContainer(fmt::format("has a wrong checksum in record {}", record_));
    bytes.resize(size);
    return bytes;
  }

  Stream& stream_;
  std::string path_;
  const ReadOptions& options_;
  /// Those of the first record.
  std::vector<std::string> features_;
  std::optional<RowFilter> filter_;
  uint64_t record_ = 0;
  std::vector<Entry> images_;
  size_t next_image_ = 0;
};

constexpr std::string_view tfrecord_extensions = ".tfrecord .tfrecords .tfrec .record .records";

/// Shards end in -00003-of-01024.
bool is_tfrecord_name(std::string_view name) {
  if (has_extension(name, ".zlib .zz .z .deflate")) name = without_extension(name);
  if (has_extension(name, tfrecord_extensions)) return true;
  const size_t of = name.rfind("-of-");
  return of != std::string_view::npos && parse_number<uint64_t>(name.substr(of + 4)) &&
         name.find(".data-") == std::string_view::npos;  // Those are a checkpoint's.
}

bool is_tfrecord(Bytes head, std::string_view /*name*/) {
  return head.size() >= header_bytes && ends_in_checksum(head.first(header_bytes));
}

std::unique_ptr<Reader> open_tfrecord(Stream& stream, std::string_view path, const ReadOptions& options) {
  return std::make_unique<TfRecord>(stream, path, options);
}

}  // namespace

extern const Format tfrecord_format{.name = "TFRecord file",
                                    .extensions = tfrecord_extensions,
                                    .is_name = is_tfrecord_name,
                                    .matches = is_tfrecord,
                                    .open = open_tfrecord,
                                    .takes_conditions = true};

}  // namespace pixstat::inline formats
