#include "core/dataset/waiting_headers.hpp"

#include "core/base/path.hpp"
#include "core/formats/volumes/detached.hpp"

namespace pixstat::inline dataset {

void WaitingHeaders::add(const std::string& name, const std::vector<std::string>& data_names,
                         std::optional<uint64_t> data_bytes) {
  Header& header = headers_[name];
  header.data_bytes = data_bytes;
  for (const std::string& data : data_names)
    by_data_.emplace(header.data_names.emplace_back(join_path(folder_of(name), data)), name);
}

std::vector<std::string> WaitingHeaders::take(const std::string& data_name, std::optional<uint64_t> size) {
  std::vector<std::string> names;
  if (empty()) return names;
  for (auto pair = by_data_.lower_bound({data_name, ""}); pair != by_data_.end() && pair->first == data_name; ++pair)
    names.push_back(pair->second);
  for (const char* const ending : {".hdr", ".HDR"}) {
    const auto found = headers_.find(std::string(without_extension(data_name)) + ending);
    if (names.empty() && size && found != headers_.end() && found->second.data_bytes == size &&
        may_be_data_of(found->first, data_name))
      names.push_back(found->first);
  }
  for (const std::string& name : names) {
    const auto taken = headers_.extract(name);
    for (const std::string& data : taken.mapped().data_names) by_data_.erase({data, name});
  }
  return names;
}

std::vector<std::string> WaitingHeaders::names() const {
  std::vector<std::string> names;
  names.reserve(headers_.size());
  for (const auto& [name, header] : headers_) names.push_back(name);
  return names;
}

}  // namespace pixstat::inline dataset
