#pragma once

#include <memory>
#include <string_view>

#include "core/layout/series.hpp"

namespace pixstat::inline layout {

/// Tells workers which files may end up among the looks of their series, so that few others are probed. It errs towards
/// yes, in whatever order the files come. Any thread may call it.
class ProbeGate {
 public:
  ProbeGate();
  ~ProbeGate();

  bool wants(const SeriesKey& key, uint64_t rank, std::string_view path);
  void note_probed(const SeriesKey& key, uint64_t rank, std::string_view path);

 private:
  struct Ranks;

  std::unique_ptr<Ranks> ranks_;
};

}  // namespace pixstat::inline layout
