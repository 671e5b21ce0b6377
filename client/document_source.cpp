#include "client/document_source.hpp"

#include <nlohmann/json.hpp>

#include "client/front_end.hpp"
#include "client/saved_result.hpp"
#include "core/base/address.hpp"
#include "core/export/record.hpp"
#include "core/release/feed.hpp"

namespace pixstat::inline client {

std::string document_text_at(const std::string& operand) {
  return is_web(operand) ? download_result(SavedResult::at(operand)) : load_document_text(operand);
}

Document document_at(const std::string& operand) {
  return read_document(document_text_at(operand), document_label(operand));
}

bool names_release(const std::string& operand) {
  return !is_web(operand) && is_release(operand);
}

Json record_of_release(const std::string& path) {
  const Release release = read_release(path);
  front_end().warn("release", release.all_remarks());
  std::vector<Normalization> inputs;
  for (const std::string& name : release.input_names.size() > 1 ? release.input_names : std::vector<std::string>(1))
    inputs.emplace_back(normalization_of(release, path, name)).input = name;
  return record_of(inputs);
}

}  // namespace pixstat::inline client
