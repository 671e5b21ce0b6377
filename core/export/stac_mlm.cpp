// The Model Input Object of STAC's Machine Learning Model extension, version 1.5.
#include <nlohmann/json.hpp>

#include <array>

#include "core/base/json.hpp"
#include "core/export/geometry.hpp"
#include "core/export/values.hpp"
#include "core/export/writers.hpp"

namespace pixstat::inline exporting {

Export write_stac_mlm(const Normalization& normalization) {
  // In the order of Interpolation.
  constexpr std::array filters{"linear", "cubic", "lanczos4", "nearest", "linear", "area"};
  const Preprocessing& steps = normalization.options.preprocessing;
  const std::optional<Sides> size = final_size(steps);
  const Numbers mean = normalization.mean(1);
  const Numbers std = normalization.safe_std(1);
  Json input{{"name", normalization.input.empty() ? "image" : normalization.input},
             {"description", "Scaling applies to " + describe_input(normalization, 1) + '.' +
                                 (steps.changes_size() ? " First " + describe_geometry(steps) + '.' : "")},
             {"bands", Json::array()},
             {"input",
              {{"shape", {-1, mean.size(), size ? Json(size->height) : Json(-1), size ? Json(size->width) : Json(-1)}},
               {"dim_order", {"batch", "bands", "height", "width"}},
               {"data_type", "float32"}}}};
  for (size_t i = 0; i < mean.size(); ++i) {
    input["bands"].push_back(normalization.channels[i].name);
    input["value_scaling"].push_back({{"type", "z-score"}, {"mean", mean[i]}, {"stddev", std[i]}});
  }
  if (steps.letterbox) {
    input["resize_type"] = "pad";
  } else if (steps.resize) {
    input["resize_type"] = std::string("interpolation-") + filters.at(static_cast<size_t>(steps.filter()));
  } else if (steps.crop) {
    input["resize_type"] = "crop";
  }
  return {json_text({{"mlm:input", Json::array({input})}})};
}

}  // namespace pixstat::inline exporting
