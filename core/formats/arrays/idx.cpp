// MNIST's format: two zero bytes, a type, a rank, and then sizes and samples, all big-endian.
#include "core/formats/arrays/array_stack.hpp"
#include "core/formats/format.hpp"

namespace pixstat::inline formats {
namespace {

std::optional<SampleType> sample_type(uint8_t code) {
  using enum SampleType;
  constexpr std::array<std::pair<uint8_t, SampleType>, 6> codes{
      {{8, uint8}, {9, int8}, {11, int16}, {12, int32}, {13, float32}, {14, float64}}};
  for (const auto& [known, type] : codes) {
    if (known == code) return type;
  }
  return std::nullopt;
}

bool is_idx_name(std::string_view name) {
  return name.ends_with("-ubyte") || name.find("idx3-") != std::string_view::npos;
}

bool is_idx(Bytes head, std::string_view /*name*/) {
  return head.size() >= 4 && head[0] == 0 && head[1] == 0 && sample_type(head[2]) && head[3] >= 1 && head[3] <= 4;
}

std::unique_ptr<Reader> open_idx(Stream& stream, std::string_view path, const ReadOptions& options) {
  const size_t rank = stream.peek(4)[3];
  if (rank == 1) return only({"", Skipped{"IDX label file"}});
  const Buffer header = stream.read_up_to(4 + 4 * rank);
  if (header.size() < 4 + 4 * rank) throw BrokenContainer("is cut short in its header");
  ArrayFacts facts{.named_axes = rank > 2 ? std::string("NHWC", rank) : "", .path = path};
  for (size_t axis = 0; axis < rank; ++axis)
    facts.shape.push_back(load_big_endian<uint32_t>(&header.bytes()[4 + 4 * axis]));
  return open_array_stack(stream, decide_axes(facts, options),
                          {.type = sample_type(header.bytes()[2]).value(), .big_endian = true});
}

}  // namespace

extern const Format idx_format{.name = "IDX file", .is_name = is_idx_name, .matches = is_idx, .open = open_idx};

}  // namespace pixstat::inline formats
