#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/accumulate/state.hpp"
#include "core/base/error.hpp"
#include "core/base/fingerprint.hpp"
#include "core/options/table.hpp"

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

/// The warning of images of which no pixel was counted.
inline constexpr std::string_view no_values_kind = "no_values";
/// The warning of a merge that lacks shards.
inline constexpr std::string_view partial_kind = "partial";

/// What --sample adds.
struct Sampling {
  /// The images that there were to draw from.
  uint64_t population = 0;
  /// Half-widths of 95% intervals; none where there are too few values to tell.
  std::vector<std::optional<double>> mean_error;
  std::vector<std::optional<double>> std_error;
};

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
  std::optional<Sampling> sampling;

  State state;
  /// Only in a part of a whole: some of each kind's paths.
  std::map<Kind, std::vector<std::string>> first_paths;
  /// Under --list, of the paths that it holds, whichever shard they fall to. Its name does not tell it from others.
  std::optional<Fingerprint> listed;
  /// Only in a merged document.
  std::vector<PartSet> parts;

  /// It is of one shard, or of a merge that lacks some.
  bool is_partial() const;
};

std::string write_document(const Document& document);
/// Both throw Error, which calls it `what`.
Document read_document(std::string_view text, std::string_view what);
Document document_from_json(const Json& json, std::string_view what);

/// From a file, or with "-" from standard input. Both throw Error.
Document load_document(const std::string& path);
std::string load_document_text(const std::string& path);
/// What a message calls it.
std::string document_label(const std::string& path);

/// One line for each of the first problems, each after `prefix`, and one more if there are others.
std::string describe_problems(const Document& document, std::string_view prefix);

}  // namespace pixstat
