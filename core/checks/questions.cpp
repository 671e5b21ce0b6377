#include "core/checks/questions.hpp"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>

#include "core/base/advice.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline checks {
namespace {

/// A file is rare if there are at least this many images for each such one.
constexpr uint64_t images_for_a_rare_file = 10;

/// What two texts begin and end with, around a star. A star in either ends what they share.
std::string shared_ends(std::string_view a, std::string_view b) {
  if (a == b) return std::string(a);
  size_t start = 0;
  size_t end = 0;
  const size_t shorter = std::min(a.size(), b.size());
  while (start < shorter && a[start] == b[start] && a[start] != '*') ++start;
  while (start + end < shorter && a[a.size() - 1 - end] == b[b.size() - 1 - end] && b[b.size() - 1 - end] != '*') ++end;
  // Files that the scan has not reached have other numbers.
  while (start > 0 && is_digit(a[start - 1])) --start;
  while (end > 0 && is_digit(a[a.size() - end])) --end;
  return fmt::format("{}*{}", a.substr(0, start), a.substr(a.size() - end));
}

std::string shared_path(std::string_view a, std::string_view b) {
  const std::vector<std::string_view> first = split(a, '/');
  const std::vector<std::string_view> second = split(b, '/');
  if (first.size() != second.size()) return shared_ends(a, b);
  std::vector<std::string> names(first.size());
  std::ranges::transform(first, second, names.begin(), shared_ends);
  return fmt::format("{}", fmt::join(names, "/"));
}

/// Empty if there is none that tells the question's files from these others.
std::string glob_of_files(const Question& question, const std::vector<std::string>& others) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(question.paths, '*')) parts.push_back(glob_escaped(part));
  const std::string glob = fmt::format("{}", fmt::join(parts, "*"));
  const auto matches = [&](const std::string& path) {
    return ::fnmatch(glob.c_str(), path.c_str(), FNM_LEADING_DIR) == 0;
  };
  return std::ranges::any_of(others, matches) ? "" : glob;
}

/// The answers, each with the options that choose only the question's arrays from among these others.
std::vector<Advice> answers_apart(const Question& question, const std::vector<std::string>& others) {
  std::vector<Advice> answers = question.answers;
  const std::string glob = glob_of_files(question, others);
  for (Advice& answer : answers) {
    if (!glob.empty()) {
      answer.options.insert(answer.options.begin(), {{"include", ""}, {"include", glob}});
    } else if (!question.key.empty()) {
      answer.options.insert(answer.options.begin(), {"key", question.key});
    }
  }
  return answers;
}

/// The first of each list, then the second of each, and so on.
std::vector<Advice> in_turns(const std::vector<std::vector<Advice>>& lists, size_t most) {
  std::vector<Advice> all;
  for (size_t turn = 0; turn < most; ++turn) {
    for (const std::vector<Advice>& list : lists) {
      if (turn < list.size() && all.size() < most) add_advice(all, {list[turn]});
    }
  }
  return all;
}

class Asker {
 public:
  Asker(const Questions& questions, const QuestionContext& context) : context_(context) {
    for (const auto& [topic, question] : questions.by_topic) all_.push_back(&question);
    std::ranges::stable_sort(all_, std::greater(), &Question::files);
  }

  Error error() const {
    const std::vector<std::string> odd = odd_files();
    const auto about_axes = std::ranges::count(all_, true, &Question::is_about_axes);
    const bool axes_differ = about_axes > 1 || (about_axes == 1 && context_.has_axes && !context_.others.empty());
    std::vector<std::string> lines;
    std::vector<std::vector<Advice>> lists;
    for (const Question* const question : all_) {
      for (const auto& [message, file] : question->examples.values()) {
        lines.push_back(message + (odd.empty() ? how_many(*question) : ""));
        if (odd.empty()) break;
      }
      const bool is_apart = axes_differ && question->is_about_axes;
      lists.push_back(is_apart ? answers_apart(*question, others_than(*question)) : question->answers);
    }
    if (axes_differ)
      lines.emplace_back("to count arrays with different axes in one scan, a project file gives each input its own");

    const std::string misfits = axes_differ && all_.size() == 1 ? glob_of_files(*all_[0], context_.others) : "";
    if (!misfits.empty() && odd.empty())
      lists.insert(lists.begin(), std::vector{with_globs("exclude", {misfits}, "only the files that these axes fit")});
    // Only commands tell which arrays or columns there are, so those may be more.
    const size_t most = about_axes > 0 ? max_commands - (odd.empty() ? 0 : 1) : std::max(max_commands, lists[0].size());
    std::vector<Advice> advice = in_turns(lists, most);
    if (!odd.empty()) advice.push_back(with_globs("exclude", odd, "without " + count_of(odd.size(), "file")));
    return {Failure::data, fmt::format("{}", fmt::join(lines, "\n")), std::move(advice)};
  }

 private:
  /// The globs of all the files, if they are a few among other images.
  std::vector<std::string> odd_files() const {
    std::vector<std::string> globs;
    for (const Question* const question : all_) {
      if (question->files != question->examples.values().size()) return {};
      for (const auto& [message, file] : question->examples.values()) {
        if (file.empty() || glob_of_files({.paths = file}, context_.others).empty()) return {};
        globs.push_back(glob_escaped(file));
      }
    }
    if (globs.size() > max_odd_files || context_.others.empty() || !context_.is_complete) return {};
    return globs;
  }

  std::vector<std::string> others_than(const Question& question) const {
    std::vector<std::string> others = context_.others;
    for (const Question* const other : all_) {
      if (other != &question) others.push_back(other->examples.values().begin()->second);
    }
    return others;
  }

  std::string how_many(const Question& question) const {
    if (question.files < 2) return "";
    return fmt::format("; {}{} are like this", context_.is_complete ? "" : "at least ",
                       count_of(question.files, "file"));
  }

  const QuestionContext& context_;
  std::vector<const Question*> all_;
};

}  // namespace

void Question::merge(const Question& other) {
  if (examples.values().empty()) {
    *this = other;
    return;
  }
  if (*other.examples.values().begin() < *examples.values().begin()) answers = other.answers;
  files += other.files;
  examples.merge(other.examples);
  paths = shared_path(paths, other.paths);
  if (key != other.key) key.clear();
  may_pass = may_pass && other.may_pass;
}

void Questions::add(const AmbiguousInput& input) {
  Question one{.files = input.is_repeated ? 0U : 1U,
               .answers = input.answers,
               .paths = input.file,
               .key = input.key,
               .is_about_axes = !input.axes.empty(),
               .may_pass = input.may_pass};
  one.examples.offer({input.message, input.file});
  by_topic[input.topic()].merge(one);
}

void Questions::merge(const Questions& other) {
  for (const auto& [topic, question] : other.by_topic) by_topic[topic].merge(question);
}

Questions Questions::that_matter(uint64_t images) const {
  Questions kept = *this;
  std::erase_if(kept.by_topic, [&](const auto& entry) {
    return entry.second.may_pass && entry.second.files <= images / images_for_a_rare_file;
  });
  return kept;
}

Error Questions::error(const QuestionContext& context) const {
  return Asker(*this, context).error();
}

}  // namespace pixstat::inline checks
