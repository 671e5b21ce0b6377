// After "GGUF", a version and two counts come pairs of a key and a typed value, all little-endian.
#include <array>

#include "core/base/limits.hpp"
#include "core/export/bad_file.hpp"
#include "core/release/builtin.hpp"

namespace pixstat::inline release {
namespace {

enum Type : uint32_t { float32 = 6, string = 8, array = 9, float64 = 12 };
/// By type; 0 for the two that have a length.
constexpr std::array<uint64_t, 13> value_bytes{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

class GgufReader {
 public:
  explicit GgufReader(const File& file) : file_(file), size_(file.status().size) {}

  template <class T>
  T read() {
    T value{};
    file_.read_at(skip(1, sizeof value), {reinterpret_cast<uint8_t*>(&value), sizeof value});
    return value;
  }

  /// The keys that we need are never longer than the part that is kept.
  std::string read_key() {
    const auto length = read<uint64_t>();
    return read_part(file_, skip(length, 1), std::min<uint64_t>(length, 100));
  }

  /// Skips a value, and returns it if it is a short list of floats.
  Numbers read_value(uint32_t type, int depth = 0) {
    uint64_t count = 1;
    if (type == array) {
      type = read<uint32_t>();
      count = read<uint64_t>();
    }
    if (type >= value_bytes.size() || depth > 8) throw BadFile("is damaged: its metadata has an unknown type");
    Numbers numbers;
    if ((type == float32 || type == float64) && count <= limits::bands) {
      while (count-- > 0) numbers.push_back(type == float32 ? read<float>() : read<double>());
    } else if (type == string) {
      while (count-- > 0) skip(read<uint64_t>(), 1);
    } else if (type == array) {
      while (count-- > 0) read_value(array, depth + 1);
    } else {
      skip(count, value_bytes.at(type));
    }
    return numbers;
  }

 private:
  /// Returns where the skipped bytes begin.
  uint64_t skip(uint64_t count, uint64_t bytes) {
    if (count > (size_ - position_) / bytes) throw BadFile("is truncated inside its metadata");
    return std::exchange(position_, position_ + count * bytes);
  }

  const File& file_;
  uint64_t size_;
  uint64_t position_ = 0;
};

}  // namespace

Builtin builtin_of_gguf(const std::string& path, const std::string& where) {
  const File file = open_model_file(path);
  GgufReader reader(file);
  reader.read<uint32_t>();
  if (const auto version = reader.read<uint32_t>(); version != 2 && version != 3) {
    throw BadFile("is not a little-endian GGUF file of version 2 or 3");
  }
  reader.read<uint64_t>();
  Statement statement{.where = where, .decoder = Decoder::bytes};
  for (auto pairs = reader.read<uint64_t>(); pairs > 0; --pairs) {
    const std::string key = reader.read_key();
    Numbers numbers = reader.read_value(reader.read<uint32_t>());
    if (key == "clip.vision.image_mean")
      statement.mean = std::move(numbers);
    else if (key == "clip.vision.image_std")
      statement.std = std::move(numbers);
  }
  if (statement.mean.empty() && statement.std.empty()) return {};
  return {{statement}};
}

}  // namespace pixstat::inline release
