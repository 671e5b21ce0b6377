#pragma once

#include <optional>
#include <string>

#include "core/base/file.hpp"

namespace pixstat::inline jobs {

/// A file in the state folder that tells the next run how this run ended. Its lock keeps a second server out.
class CrashRecord {
 public:
  struct Death {
    /// True for a crash; false for a kill or a power failure.
    bool crashed = false;
    /// The tag of the scan that the crashed thread worked for, and the file that it was reading. Each may be empty.
    std::string scan;
    std::string path;
  };

  /// While it lives, all that this thread does is for one scan, also between files. The tag is not copied.
  class ScanThread {
   public:
    explicit ScanThread(std::string_view scan);
    ScanThread(const ScanThread&) = delete;
    ScanThread& operator=(const ScanThread&) = delete;
    ~ScanThread();
  };

  /// Installs handlers for the fatal signals. Throws Error.
  explicit CrashRecord(const std::string& folder);
  CrashRecord(const CrashRecord&) = delete;
  CrashRecord& operator=(const CrashRecord&) = delete;
  ~CrashRecord();

  /// Empty if the last run shut down cleanly.
  const std::optional<Death>& last_death() const { return last_death_; }
  /// Clears the last run's record, and starts this run's.
  void begin() const;
  /// Records a clean shutdown.
  void end() const;

  /// Names the file that this thread is working on, for the case that it crashes. The texts are not copied.
  static void set_current_file(std::string_view scan, std::string_view path);

 private:
  File file_;
  std::optional<Death> last_death_;
};

}  // namespace pixstat::inline jobs
