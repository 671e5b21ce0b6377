#pragma once

#include "document.hpp"

namespace pixstat::inline document {

/// Makes one document from those of disjoint parts, taking them one at a time and in any order. Calls throw Error.
class Merger {
 public:
  Merger();
  Merger(const Merger& other);
  Merger& operator=(const Merger& other);
  ~Merger();

  /// Error messages call the document `label`.
  void add(const Document& document, const std::string& label);
  /// Unless `partial`, no shard may be missing. With `strict`, no image may be left out.
  Document finish(bool partial, bool strict = false);

 private:
  struct Inputs;
  std::unique_ptr<Inputs> inputs_;
};

}  // namespace pixstat::inline document
