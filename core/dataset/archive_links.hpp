#pragma once

#include <map>
#include <string>
#include <vector>

namespace pixstat::inline dataset {

/// The links in one archive. A link holds no data, and its target has gone by when it comes, so they are collected,
/// and their targets picked up in a second pass.
class ArchiveLinks {
 public:
  /// Throws BrokenContainer past the limit.
  void add(std::string name, std::string target);
  bool empty() const { return targets_.empty() && names_by_target_.empty(); }

  /// Ends the collecting, and follows links that lead to links.
  void resolve();
  /// Removes and returns the names of the links to this member.
  std::vector<std::string> take_links_to(const std::string& member);
  std::vector<std::string> take_all();

 private:
  std::map<std::string, std::string> targets_;
  std::map<std::string, std::vector<std::string>> names_by_target_;
};

}  // namespace pixstat::inline dataset
