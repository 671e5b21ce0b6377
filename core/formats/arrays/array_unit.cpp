#include "core/formats/arrays/array_unit.hpp"

namespace pixstat::inline formats {

std::unique_ptr<Unit> array_unit(const ImageInfo& info, Buffer samples, bool channels_first) {
  ArrayAxes axes = channels_first ? ArrayAxes{{info.samples, info.height, info.width}, "CHW"}
                                  : ArrayAxes{{info.height, info.width, info.samples}, "HWC"};
  return strided_unit(std::make_shared<StridedArray>(StridedArray::dense(std::move(axes), {info.type})),
                      std::make_shared<MemorySource>(std::move(samples)));
}

}  // namespace pixstat::inline formats
