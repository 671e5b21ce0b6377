// STL-10's files have no header. An image is three planes of 96 x 96, each stored column by column.
#include <fmt/format.h>

#include "core/base/path.hpp"
#include "core/formats/arrays/array_stack.hpp"
#include "core/formats/format.hpp"

namespace pixstat::inline formats {
namespace {

class Stl10 final : public Reader {
 public:
  explicit Stl10(Stream& stream) : stream_(stream) {}

  std::optional<Entry> next() override {
    const uint64_t size = image_->axes.size("CHW");
    Buffer samples = stream_.read_up_to(size);
    if (samples.size() == 0 && next_ > 0) return std::nullopt;
    if (samples.size() < size) {
      throw BrokenContainer(
          fmt::format("is cut short inside image {}, or is not STL-10's and needs the option shape", next_));
    }
    return Entry{std::to_string(next_++), strided_unit(image_, std::make_shared<MemorySource>(std::move(samples)))};
  }

 private:
  Stream& stream_;
  std::shared_ptr<const StridedArray> image_ =
      std::make_shared<StridedArray>(StridedArray::dense({{3, 96, 96}, "CWH"}, {}));
  uint64_t next_ = 0;
};

bool is_stl10_name(std::string_view name) {
  return name == "train_x.bin" || name == "test_x.bin" || name == "unlabeled_x.bin";
}

std::unique_ptr<Reader> open_stl10(Stream& stream, std::string_view path, const ReadOptions& options) {
  if (!options.shape.empty()) return open_raw_bytes(stream, path, options);
  // The name is all there is to go by, so its case counts.
  if (!path.ends_with("_X.bin")) return only({"", skipped_raw_bytes()});
  return std::make_unique<Stl10>(stream);
}

}  // namespace

extern const Format stl10_format{.name = "STL-10 file",
                                 .is_name = is_stl10_name,
                                 .matches = [](Bytes, std::string_view name) { return is_stl10_name(name); },
                                 .open = open_stl10};

}  // namespace pixstat::inline formats
