#include "core/cache/build_id.hpp"

#include <link.h>

#include <span>
#include <string_view>

#include "core/base/bytes.hpp"

namespace pixstat::inline cache {

const std::string& build_ids() {
  // The ID is one of an object's notes, and the others are as constant.
  const auto add_notes = [](dl_phdr_info* object, size_t /*size*/, void* ids) {
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
      const auto* const start = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
      const bool is_the_kernels = std::string_view(object->dlpi_name).starts_with("linux-");
      if (segment.p_type == PT_NOTE && !is_the_kernels) static_cast<std::string*>(ids)->append(start, segment.p_memsz);
    }
    return 0;
  };
  static const std::string ids = [&] {
    std::string all;
    ::dl_iterate_phdr(add_notes, &all);
    return all;
  }();
  return ids;
}

}  // namespace pixstat::inline cache
