// The layer's one source is the Python package's _layer.py. The export is that file with its constants filled in.
#include <fmt/format.h>

#include <algorithm>
#include <cfloat>

#include "core/export/decoders.hpp"
#include "core/export/geometry.hpp"
#include "core/export/normalization.hpp"
#include "core/export/values.hpp"
#include "core/export/writers.hpp"

namespace pixstat::inline exporting {

/// The build embeds it.
std::string_view python_file(std::string_view name);

Export write_pytorch(const Normalization& dataset) {
  const Normalization normalization = as_images(dataset);
  const double unit = normalization.unit();
  std::string code(python_file("_layer.py"));
  const auto set = [&](const std::string& name, const std::string& value) {
    const size_t at = code.find("= ", code.find('\n' + name)) + 2;
    code.replace(at, code.find('\n', at) - at, value);
  };
  const ExportedNumbers numbers = exported_numbers(normalization, unit, /*clips=*/true);
  set("MEAN", '[' + joined(numbers.mean) + ']');
  set("STD", '[' + joined(numbers.std) + ']');
  set("SCALE", joined({unit}));
  if (numbers.clip) set("CLIP", '[' + joined({numbers.clip->low, numbers.clip->high}) + ']');
  std::string comment = fmt::format("# For {}.\n", describe_input(normalization, unit));
  if (const Preprocessing& steps = normalization.options.preprocessing; steps.changes_size())
    comment += fmt::format("# First {}.\n", describe_geometry(steps));
  return {code.insert(code.find("\nMEAN") + 1, comment), {}, numbers};
}

}  // namespace pixstat::inline exporting
