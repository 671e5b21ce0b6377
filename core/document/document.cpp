#include "core/document/document.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"

namespace pixstat {

void KindTotals::merge(const KindTotals& other) {
  images += other.images;
  fingerprint += other.fingerprint;
  channels.resize(other.channels.size());
  for (size_t i = 0; i < channels.size(); ++i) channels[i].merge(other.channels[i]);
}

std::string describe_problems(const Document& document, std::string_view prefix) {
  const size_t shown = std::min<size_t>(document.problems.size(), 20);
  std::string lines;
  for (const Problem& problem : std::span(document.problems).first(shown)) {
    lines += fmt::format("{}{} ({}): {}\n", prefix, printable(problem.path), name_of(problem.kind),
                         printable(problem.message));
  }
  if (document.failed > shown) lines += fmt::format("{}{} more\n", prefix, with_commas(document.failed - shown));
  return lines;
}

}  // namespace pixstat
