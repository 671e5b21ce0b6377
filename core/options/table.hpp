#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.hpp"
#include "core/image/color.hpp"
#include "core/image/preprocess.hpp"

namespace pixstat {

struct Shard {
  uint64_t index = 0;
  uint64_t count = 1;

  /// "3/16".
  std::string text() const { return std::to_string(index) + '/' + std::to_string(count); }
};

/// The options of a scan. `option_specs` says what each means.
struct Options {
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::string list;
  std::string key;
  std::optional<Shard> shard;
  /// 0 is all.
  uint64_t sample = 0;
  uint64_t seed = 0;

  ColorMode color = ColorMode::automatic;
  std::optional<double> scale;
  /// Replaces the files' own values. NaN stands for "none": it equals no sample.
  std::optional<double> nodata;
  std::optional<double> background;
  std::string mask;
  bool channels_first = false;
  Preprocessing preprocessing;
  bool exif = false;

  /// 0 is no groups.
  unsigned group_by = 0;
  bool histogram = false;
  std::vector<double> quantiles;
  bool covariance = false;
  bool audit = false;
  bool strict = false;
  /// 0 is every usable core.
  unsigned threads = 0;
  /// The folder of the Cache that the caller is to open.
  std::string cache;

  unsigned thread_count() const;
  bool counts_values() const { return histogram || !quantiles.empty(); }
};

/// Each scope is part of the next.
enum class OptionScope {
  /// Shapes the numbers, and is recorded in the document.
  document,
  /// May be set in a request to a server.
  request,
  /// Is for whoever runs the process.
  process,
};

/// The one definition of an option, for the command line, its help, queries, JSON requests and the document.
struct OptionSpec {
  enum class Type { flag, text, texts, number, numbers };

  /// With underscores, where the command line has hyphens.
  std::string_view name;
  Type type;
  OptionScope scope;
  std::string_view value_name;
  std::string_view help;
  /// Throws std::invalid_argument, which says what the option takes.
  void (*set)(Options& options, std::string_view value);
  /// Null at the default.
  Json (*get)(const Options& options);
};

std::span<const OptionSpec> option_specs();

/// Sets an option from its text; a repeatable one gains a value. Errors call it `shown_name`. Throws Error.
void set_option(Options& options, const OptionSpec& spec, std::string_view value, std::string_view shown_name);

/// An option that a request may set. Throws Error for an unknown one, with the nearest of those and the caller's
/// `names`.
const OptionSpec& request_option(std::string_view name, std::vector<std::string> names = {});

/// One spelling for options that mean the same: globs in order, and a square crop by its side.
Options in_plain_form(Options options);

/// The options of a scope that are not at their defaults.
Json options_to_json(const Options& options, OptionScope scope);
/// "resize is 256 against unset", for each option of a document that differs. Empty if none does.
std::string describe_differences(const Options& first, const Options& second);
/// Equal only for equal options. JSON text is not, where a name is not UTF-8.
std::string options_key(const Options& options, OptionScope scope);
/// A request may hold only options that it may set. In a document, unknown ones are ignored. Throws Error.
Options options_from_json(const Json& json, OptionScope scope);

}  // namespace pixstat
