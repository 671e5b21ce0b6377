#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "core/formats/helper/process.hpp"

namespace pixstat::inline formats {

/// The idle helpers. One is started only when none is idle, so a program never has more than there are callers at once.
class HelperPool {
 public:
  static HelperPool& shared();

  /// Null if a new one has to be started.
  std::unique_ptr<HelperProcess> take(const HelperProgram& program);
  void give_back(std::unique_ptr<HelperProcess> helper);
  void dismiss(std::chrono::milliseconds idle_for);

 private:
  using Clock = std::chrono::steady_clock;
  struct Idle {
    std::string name;
    std::unique_ptr<HelperProcess> helper;
    Clock::time_point since;
  };

  std::mutex mutex_;
  /// The last one to be used comes first, so that those which are not needed grow old.
  std::list<Idle> idle_;
};

}  // namespace pixstat::inline formats
