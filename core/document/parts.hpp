#pragma once

#include "core/document/state.hpp"

namespace pixstat::inline document {

/// The parts that a merge has seen. Every refusal is an Error that names the documents.
class Parts {
 public:
  /// Refuses a part that is there already, or whose source was cut into shards in another way.
  void add(const Document& document, const std::string& label);

  /// Such as "shards 2, 5 of 16 of train". Empty if none is missing.
  std::string missing() const;
  /// Refuses two whole scans of the same images, however each was divided.
  std::vector<PartSet> sets() const;

 private:
  struct Seen {
    PartSet set;
    /// Of the document that brought each shard.
    std::map<uint64_t, std::string> labels;
  };

  void add(const PartSet& set, const std::string& label);
  void claim_sources(const PartSet& set, const std::string& scan, const std::string& label);
  /// `scan` is its key, or empty for the sum of several.
  void claim_images(Fingerprint fingerprint, const std::string& scan, const std::string& label);

  std::map<std::string, Seen> scans_;
  /// The first scan and document to have each.
  std::map<Uint128, std::pair<std::string, std::string>> fingerprints_;
  /// The same for each source with its picks.
  std::map<std::string, std::pair<std::string, std::string>> sources_;
};

/// The options that select files, in their plain form.
Options picks_of(const Options& options);

}  // namespace pixstat::inline document
