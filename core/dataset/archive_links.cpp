#include "core/dataset/archive_links.hpp"

#include <fmt/format.h>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/fs/stream.hpp"

namespace pixstat::inline dataset {

void ArchiveLinks::add(std::string name, std::string target) {
  if (targets_.size() == limits::archive_links) {
    throw BrokenContainer(fmt::format("holds more than {}", count_of(limits::archive_links, "link")));
  }
  targets_.insert_or_assign(std::move(name), std::move(target));
}

void ArchiveLinks::resolve() {
  constexpr int max_hops = 8;
  for (const auto& [name, first] : targets_) {
    const std::string* target = &first;
    for (int hop = 0; hop < max_hops && targets_.contains(*target); ++hop) target = &targets_.at(*target);
    names_by_target_[*target].push_back(name);
  }
  targets_.clear();
}

std::vector<std::string> ArchiveLinks::take_links_to(const std::string& member) {
  auto found = names_by_target_.extract(member);
  return found ? std::move(found.mapped()) : std::vector<std::string>();
}

std::vector<std::string> ArchiveLinks::take_all() {
  std::vector<std::string> all;
  for (const auto& [target, names] : names_by_target_) all.insert(all.end(), names.begin(), names.end());
  names_by_target_.clear();
  return all;
}

}  // namespace pixstat::inline dataset
