// An element is a type, a size and data. An array's elements are its flags, its shape, its name and its samples.
#include "core/formats/arrays/mat_variable.hpp"

#include <array>

#include "core/formats/archives/compression.hpp"

namespace pixstat::inline formats {
namespace {

constexpr uint32_t mat_array_type = 14;
constexpr uint32_t mat_compressed_type = 15;
/// For a name or a shape.
constexpr uint32_t max_mat_element_bytes = 4096;

BrokenContainer damaged_variable() {
  return BrokenContainer{"is cut short or damaged in the header of a variable"};
}

Buffer read_exactly(Stream& stream, size_t size) {
  Buffer bytes = stream.read_up_to(size);
  if (bytes.size() < size) throw damaged_variable();
  return bytes;
}

}  // namespace

MatVariable::MatVariable(Stream& file, bool big_endian)
    : big_endian_(big_endian), tag_(read_tag(file)), stored_(file, tag_.size) {
  Tag content = tag_;
  if (tag_.type == mat_compressed_type) {
    inflated_ = open_zlib(stored_);
    content = read_tag(*inflated_);
  }
  if (content.type != mat_array_type) throw damaged_variable();
  if (content.size > 0) read_array_header(inflated_ ? *inflated_ : stored_);
}

void MatVariable::finish(bool was_read) {
  if (was_read && inflated_) inflated_->drain();
  stored_.skip();
}

uint32_t MatVariable::word_at(const uint8_t* bytes) const {
  return big_endian_ ? load_big_endian<uint32_t>(bytes) : load_little_endian<uint32_t>(bytes);
}

MatVariable::Tag MatVariable::read_tag(Stream& stream) const {
  const uint32_t first = word_at(read_exactly(stream, 4).data());
  if (const uint32_t small_size = first >> 16; small_size > 0) {  // Its data is the tag's second half.
    if (small_size > 4) throw damaged_variable();
    return {first & 0xFFFF, small_size, 4};
  }
  const uint32_t size = word_at(read_exactly(stream, 4).data());
  return {first, size, (size + 7) / 8 * 8};
}

Buffer MatVariable::read_element(Stream& stream) const {
  const Tag tag = read_tag(stream);
  if (tag.size > max_mat_element_bytes) throw damaged_variable();
  Buffer bytes = read_exactly(stream, tag.padded_size);
  bytes.resize(tag.size);
  return bytes;
}

void MatVariable::read_array_header(Stream& stream) {
  Buffer flag_bytes = read_element(stream);
  if (flag_bytes.size() < 4) throw damaged_variable();
  const uint32_t flags = word_at(flag_bytes.data());
  const uint32_t array_class = flags & 0xFF;
  if (array_class > 15) return;  // Functions and opaque objects go on in other ways.

  Buffer sizes = read_element(stream);
  for (size_t at = 0; at + 4 <= sizes.size(); at += 4) header_.shape.push_back(word_at(sizes.data() + at));
  name_ = as_text(read_element(stream).bytes());
  constexpr uint32_t complex_flag = 0x800;
  constexpr uint32_t logical_flag = 0x200;
  if (array_class < 6 || (flags & complex_flag) != 0) return;  // Cells, structures, objects, text and sparse arrays.

  static constexpr std::array<std::string_view, 14> codes{"",   "i1", "u1", "i2", "u2", "i4", "u4",
                                                          "f4", "",   "f8", "",   "",   "i8", "u8"};
  const Tag tag = read_tag(stream);
  if (tag.type >= codes.size() || codes.at(tag.type).empty()) throw damaged_variable();
  const std::string_view code = codes.at(tag.type);
  header_.descr = (big_endian_ ? '>' : '<') + std::string((flags & logical_flag) != 0 && code == "u1" ? "b1" : code);
  samples_.emplace(stream, tag.size);
}

}  // namespace pixstat::inline formats
