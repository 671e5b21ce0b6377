#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/fingerprint.hpp"
#include "core/document/options.hpp"
#include "core/image/kind.hpp"
#include "core/stats/moments.hpp"

namespace pixstat {

/// Values are stored values divided by the scale, and absent where the channel has none.
struct Channel {
  std::string name;
  uint64_t count = 0;
  std::optional<double> mean;
  std::optional<double> std;
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> mean_of_image_stds;
};

struct Problem {
  std::string path;
  ProblemKind kind;
  std::string message;

  static auto fields(auto& self) { return std::tie(self.path, self.kind, self.message); }
  auto operator<=>(const Problem&) const = default;  // NOLINT(modernize-use-nullptr): a slip of clang-tidy 14
};

struct Warning {
  std::string kind;
  std::string message;
  /// Globs for --exclude that would mend it.
  std::vector<std::string> exclude;
};

/// All the images of one kind, at full precision.
struct KindTotals {
  uint64_t images = 0;
  Fingerprint fingerprint;
  std::vector<ChannelStats> channels;

  void merge(const KindTotals& other);
  static auto fields(auto& self) { return std::tie(self.images, self.fingerprint, self.channels); }
  bool operator==(const KindTotals&) const = default;
};

using TotalsByKind = std::map<Kind, KindTotals>;

/// The result of a scan. docs/document.md describes its JSON.
struct Document {
  std::vector<Channel> channels;
  double scale = 1;
  SampleType dtype = SampleType::uint8;

  uint64_t used = 0;
  uint64_t failed = 0;
  uint64_t skipped = 0;
  std::map<Kind, uint64_t> used_by_kind;
  std::vector<Problem> problems;
  std::vector<Warning> warnings;

  Options options;
  std::vector<std::string> sources;
  Fingerprint fingerprint;
  /// Every kind that was decoded, whether it was used or not.
  TotalsByKind state;
};

std::string write_document(const Document& document);
/// Throws Error, which calls it `what`.
Document read_document(std::string_view text, std::string_view what);

/// One line for each of the first problems, each after `prefix`, and one more if there are others.
std::string describe_problems(const Document& document, std::string_view prefix);

}  // namespace pixstat
