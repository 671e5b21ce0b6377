#pragma once

#include <chrono>

#include "core/document/gates.hpp"

namespace pixstat::inline watches {

/// What its user asked for.
struct WatchPlan {
  /// JSON: {"sources": [...], "options": {...}}.
  std::string request;
  std::chrono::seconds interval = std::chrono::hours(1);
  /// Within these, two cameras count as one input.
  Gates gates{.max_shift = 0.25, .max_std_ratio = 1.25};
  /// What the baseline is called. Empty until there is one.
  std::string baseline;
};

/// A request to start or change a watch. What it lacks stays as it is.
struct PlanChange {
  std::string request;
  std::optional<std::chrono::seconds> interval;
  std::optional<Gates> gates;
  /// A document or a record, and what it is called.
  std::optional<std::string> baseline;
  std::string baseline_label;
};

/// How one part of a dataset compares with the baseline.
struct Verdict {
  /// As `write_verdict` gives it. Empty if there is none.
  std::string json;
  // For the metrics, which may not take the time to parse that.
  bool has_failed = false;
  uint64_t images = 0;
  /// The largest of any channel.
  double shift = 0;
  /// Its files are judged again by the next check.
  bool is_open = false;

  /// Takes null for none.
  static Verdict of(const Json& verdict);
  /// The inverse of `of`.
  Json parsed() const;
};

/// A dataset that is scanned again and again, and how its last check went.
struct Watch {
  std::string name;
  WatchPlan plan;
  /// Milliseconds since 1970, and 0 before the first check.
  int64_t checked_ms = 0;
  int64_t succeeded_ms = 0;
  /// Checks in a row during which the server died.
  int64_t strikes = 0;
  std::optional<Error> error;
  // These are of the last check without an error.
  std::string version;
  /// Images that the scan had to leave out.
  uint64_t damaged = 0;
  Verdict whole;
  Verdict new_files;

  /// "waiting", "ok", "failed" or "error".
  std::string_view status() const;
};

/// Seconds, or a number with the unit s, m, h or d. Throws Error, which calls it `shown_name`.
std::chrono::seconds parse_interval(std::string_view text, std::string_view shown_name);

}  // namespace pixstat::inline watches
