#pragma once

#include "core/document/gates.hpp"
#include "core/export/record.hpp"

namespace pixstat::inline watches {

/// A comparison of some inputs with a baseline's, and the counts that its gates need.
struct Compared {
  Comparison comparison{.has_distances = true};
  Document baseline;
  Document current;

  /// `input` names its rows, and is empty if there is no other.
  void add(const std::string& input, const Document& first, const Document& second);
  Json verdict(const std::vector<FailedGate>& failed) const;
};

/// One input of a scan, and the baseline's numbers for it.
struct InputPair {
  /// Empty if the scan has no other.
  std::string input;
  Document baseline;
  Document current;
};

/// The numbers that a watch holds its dataset against: a document, or a release's record. Calls throw Error.
class Baseline {
 public:
  explicit Baseline(std::string_view text) : stored_(text, "the baseline") {}

  /// Throws if it is unreadable, or lacks what a gate needs.
  void check(const Gates& gates) const;
  std::vector<InputPair> pair_with(const Document& current) const;

 private:
  /// One for each input, or only the chosen one.
  std::vector<Document> inputs() const;

  StoredNumbers stored_;
};

Json judge_whole(const std::vector<InputPair>& pairs, const Gates& gates);

}  // namespace pixstat::inline watches
