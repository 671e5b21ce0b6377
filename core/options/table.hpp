#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.hpp"
#include "pixstat/options.hpp"

namespace pixstat::inline options {

/// Each scope is part of the next.
enum class OptionScope {
  /// Shapes the numbers, and is recorded in the document.
  document,
  /// May be set in a request to a server.
  request,
  /// Is for whoever runs the process.
  process,
};

/// What an option changes.
enum class Effect {
  /// Which files are read. The parts of a merge may differ in it.
  selection,
  /// Which part of the selected files is read. A merged document does not have it.
  partition,
  /// The mean and the std.
  values,
  /// Only further results.
  extras,
  /// Which of a result's numbers are its own. The others can be chosen later.
  choice,
  none,
};

/// The cache entries that depend on an option. Each level includes the one before it.
enum class CacheKey { none, containers, units };

/// The heading that an option has in the help, in the help's order. The page's form shows the common ones at once.
enum class OptionGroup {
  common,
  given_numbers,
  actions,
  choice,
  files,
  reading,
  values,
  preprocessing,
  results,
  checks,
  speed,
  server,
  limits,
  other,
};

/// The columns of an option that most rows leave empty.
struct OptionTraits {
  /// What the page's form calls it, and what its field shows while it is empty.
  std::string_view label;
  std::string_view hint;
  /// The commands besides scan that take it, with spaces between them.
  std::string_view commands;
  /// All its values, if they are a few words. The first is the default.
  std::span<const std::string_view> choices;
  /// Its usual values, if it takes others too.
  std::span<const std::string_view> usual_words;
  /// This joins the parts of one value, which JSON may give as an array.
  char separator = 0;
  /// Its value is N or WxH.
  bool is_size = false;
  /// The option may hold paths, which must not reach a model's release.
  bool names_files = false;
  /// Though it repeats, an advised value replaces the scan's own.
  bool advice_replaces = false;
};

/// The one definition of an option, for the command line, its help, queries, JSON requests, the page and the document.
struct OptionSpec {
  enum class Type { flag, text, texts, number, numbers };

  /// With underscores, where the command line has hyphens.
  std::string_view name;
  Type type;
  OptionScope scope;
  Effect effect;
  CacheKey cache_key;
  OptionGroup group;
  std::string_view value_name;
  std::string_view help;
  /// Throws std::invalid_argument, which says what the option takes.
  void (*set)(Options& options, std::string_view value);
  /// Null at the default.
  Json (*get)(const Options& options);
  OptionTraits traits;

  bool repeats() const { return type == Type::texts || type == Type::numbers; }
  /// For completions, and for the correction of a typo.
  std::span<const std::string_view> known_words() const {
    return traits.choices.empty() ? traits.usual_words : traits.choices;
  }
  bool advice_adds() const { return repeats() && !traits.advice_replaces; }
};

std::span<const OptionSpec> option_specs();
/// Null if there is none.
const OptionSpec* find_option(std::string_view name);

bool takes_option(std::string_view command, const OptionSpec& spec);

/// A value in JSON, as it would be typed. The parts of an array are joined by `separator`, unless that is 0.
std::string value_text(const Json& value, char separator = 0);

/// Sets an option from its text; a repeatable one gains a value. Errors call it `shown_name`. Throws Error.
void set_option(Options& options, const OptionSpec& spec, std::string_view value, std::string_view shown_name);

/// An option that a request may set. Throws Error for an unknown one, with the nearest of those and the caller's
/// `names`.
const OptionSpec& request_option(std::string_view name, std::vector<std::string> names = {});

/// The options that `keep` chooses, with the others at their defaults. Throws Error for a value that is not valid.
Options select_options(const Options& options, bool (*keep)(const OptionSpec& spec));

/// One spelling for options that mean the same: globs in order, and the plain form of the preprocessing.
Options in_plain_form(Options options);

/// The options of a scope that are not at their defaults. A request also has those that were set to them.
Json options_to_json(const Options& options, OptionScope scope);
/// "resize is 256 in one and unset in the other", for each option of a document that differs. Empty if none does.
std::string describe_differences(const Options& first, const Options& second);
/// Equal only for equal options. JSON text is not, where a name is not UTF-8.
std::string options_key(const Options& options, OptionScope scope);
/// A request may hold only options that it may set. Only in a document are unknown ones ignored. Throws Error.
Options options_from_json(const Json& json, OptionScope scope);

}  // namespace pixstat::inline options
