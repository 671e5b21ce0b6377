#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/base/ambiguous_input.hpp"
#include "core/base/smallest_values.hpp"

namespace pixstat::inline checks {

/// So few files may be oddities, and are each named. More are a series, of which one is an example.
inline constexpr size_t max_odd_files = 3;

/// What the user has to decide for any number of files. Its size is bounded, and their order does not matter.
struct Question {
  uint64_t files = 0;
  /// Messages, each with its file's path within the source.
  SmallestValues<std::pair<std::string, std::string>, max_odd_files, std::set> examples;
  /// For the first example.
  std::vector<Advice> answers;
  /// What the files' paths have in common, with a star where they differ.
  std::string paths;
  /// The name of the arrays within their files, if they all have the same.
  std::string key;
  bool is_about_axes = false;
  bool may_pass = false;

  void merge(const Question& other);

  static auto fields(auto& self) {
    return std::tie(self.files, self.examples, self.answers, self.paths, self.key, self.is_about_axes, self.may_pass);
  }
};

/// What a scan knows besides its questions.
struct QuestionContext {
  /// Some paths of images that have none.
  std::vector<std::string> others;
  /// The scan has --axes, which those images may need.
  bool has_axes = false;
  /// False if the scan stopped before it had seen all files.
  bool is_complete = true;
};

struct Questions {
  std::map<std::string, Question> by_topic;

  bool empty() const { return by_topic.empty(); }
  void add(const AmbiguousInput& input);
  void merge(const Questions& other);
  /// Without those that may pass, and are rare among so many images.
  Questions that_matter(uint64_t images) const;
  /// One error for all of them, with few enough commands to read.
  Error error(const QuestionContext& context) const;

  static auto fields(auto& self) { return std::tie(self.by_topic); }
};

}  // namespace pixstat::inline checks
