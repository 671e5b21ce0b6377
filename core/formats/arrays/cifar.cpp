// CIFAR's binary batches have no header. A record is one label byte (two in CIFAR-100) and three planes of 32 x 32.
#include "core/formats/arrays/cifar.hpp"

#include <fmt/format.h>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/arrays/array_unit.hpp"
#include "core/formats/format.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t side = 32;
constexpr size_t cifar_image_bytes = side * side * 3;

/// How many classes each label byte has.
using Labels = std::vector<uint8_t>;

bool is_cifar_100_name(std::string_view name) {
  return name == "train.bin" || name == "test.bin";
}

bool has_labels(Bytes record, const Labels& labels) {
  return record.size() >= labels.size() && std::equal(labels.begin(), labels.end(), record.begin(), std::greater());
}

bool begins_with_records(Stream& stream, const Labels& labels) {
  const size_t record_bytes = labels.size() + cifar_image_bytes;
  const Bytes head = stream.peek(32 * record_bytes);
  for (size_t at = 0; at + labels.size() <= head.size(); at += record_bytes) {
    if (!has_labels(head.subspan(at), labels)) return false;
  }
  return head.size() >= record_bytes;
}

class CifarBatch : public Reader {
 public:
  CifarBatch(Stream& stream, Labels labels) : stream_(stream), labels_(std::move(labels)) {}

  std::optional<Entry> next() override {
    const Buffer label = stream_.read_up_to(labels_.size());
    if (label.size() == 0) return std::nullopt;
    Buffer samples = stream_.read_up_to(cifar_image_bytes);
    if (samples.size() < cifar_image_bytes) throw BrokenContainer(fmt::format("is cut short inside image {}", next_));
    if (!has_labels(label.bytes(), labels_)) {
      throw BrokenContainer(fmt::format("is damaged: image {} has a label that CIFAR does not", next_));
    }
    const ImageInfo info{.width = side, .height = side, .model = ColorModel::rgb, .samples = 3};
    return Entry{std::to_string(next_++), array_unit(info, std::move(samples), /*channels_first=*/true)};
  }

 private:
  Stream& stream_;
  Labels labels_;
  uint64_t next_ = 0;
};

bool is_cifar_name(std::string_view name) {
  return is_cifar_100_name(name) || (name.ends_with(".bin") && is_cifar_10_stem(without_extension(name)));
}

bool is_cifar(Bytes /*head*/, std::string_view name) {
  return is_cifar_name(name);
}

std::unique_ptr<Reader> open_cifar(Stream& stream, std::string_view path, const ReadOptions& /*options*/) {
  const std::string name = lower_case(name_in(path));
  Labels labels = is_cifar_100_name(name) ? Labels{20, 100} : Labels{10};
  if (begins_with_records(stream, labels)) return std::make_unique<CifarBatch>(stream, std::move(labels));
  // Many other things are called train.bin.
  if (is_cifar_100_name(name)) return only({"", Skipped{".bin file"}});
  throw BrokenContainer("is cut short, damaged or not a CIFAR-10 batch");
}

}  // namespace

bool is_cifar_10_stem(std::string_view stem) {
  constexpr std::string_view numbered = "data_batch_";
  return stem == "test_batch" || (stem.starts_with(numbered) && parse_number<unsigned>(stem.substr(numbered.size())));
}

extern const Format cifar_format{
    .name = "CIFAR batch", .is_name = is_cifar_name, .matches = is_cifar, .open = open_cifar};

}  // namespace pixstat::inline formats
