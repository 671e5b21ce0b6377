#include "core/release/torch/tensor.hpp"

#include <bit>

#include "core/base/limits.hpp"
#include "core/export/bad_file.hpp"
#include "core/image/kind.hpp"

namespace pixstat::inline release {
namespace {

Numbers read_elements(const TensorLayout& layout, uint64_t count, const std::function<SharedBytes()>& open) {
  const bool is_brain_float = layout.type == "bfloat16";
  const ElementType type = parse_sample_type(is_brain_float ? "uint16" : layout.type);
  if (count > limits::bands || (!type && layout.type != "int64")) return {};
  const SharedBytes storage = open();
  const size_t size = element_bytes(type);
  Buffer bytes(count * size);
  for (uint64_t index = 0; index < count; ++index) {
    Uint128 at = layout.offset;
    uint64_t dense = 1;
    for (size_t axis = layout.shape.size(); axis-- > 0; dense *= layout.shape[axis])
      at += Uint128{index / dense % layout.shape[axis]} * (axis < layout.strides.size() ? layout.strides[axis] : dense);
    if (at >= storage->size() / size ||
        storage->read_at(static_cast<uint64_t>(at) * size, bytes.writable().subspan(index * size, size)) < size)
      throw BadFile("is damaged: a tensor reaches past its data");
  }
  Numbers numbers = numbers_of(as_text(bytes.bytes()), type, count);
  for (double& number : numbers) {
    if (is_brain_float) number = std::bit_cast<float>(static_cast<uint32_t>(number) << 16);
  }
  return numbers;
}

}  // namespace

LazyTensor lazy_tensor(TensorLayout layout, std::function<SharedBytes()> open) {
  LazyTensor tensor{.shape = layout.shape, .type = layout.type};
  tensor.read = [layout = std::move(layout), count = tensor.count(), open = std::move(open)] {
    return read_elements(layout, count, open);
  };
  return tensor;
}

LazyTensor lazy_tensor(Numbers values, std::vector<uint64_t> shape) {
  return {std::move(shape), [values = std::move(values)] { return values; }};
}

}  // namespace pixstat::inline release
