#pragma once

#include <optional>
#include <string>

#include "core/base/file.hpp"

namespace pixstat {

/// A file in the server's state that tells the next start how this run ended. Its lock keeps a second server out.
class CrashRecord {
 public:
  struct Death {
    /// By a fault of its own, rather than by a kill or a power cut.
    bool crashed = false;
    /// The scan's tag and the file, if the fault was on a thread that had one in hand.
    std::string scan;
    std::string path;
  };

  /// Takes the fatal signals. Throws Error.
  explicit CrashRecord(const std::string& folder);
  CrashRecord(const CrashRecord&) = delete;
  CrashRecord& operator=(const CrashRecord&) = delete;
  ~CrashRecord();

  /// None if the last run ended in good order.
  const std::optional<Death>& last_death() const { return last_death_; }
  /// Forgets that, and begins this run's record.
  void begin() const;
  /// This run ends in good order.
  void end() const;

  /// Names the file that this thread is working on, for the case that it crashes. The texts are not copied.
  static void set_current_file(std::string_view scan, std::string_view path);

 private:
  File file_;
  std::optional<Death> last_death_;
};

}  // namespace pixstat
