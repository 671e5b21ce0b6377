#pragma once

#include <chrono>
#include <filesystem>

#include "core/fs/byte_source.hpp"
#include "core/image/pixels.hpp"

/// Runs a reader in a separate program, so that its library cannot crash, hang or change this process.
namespace pixstat::inline formats {

struct HelperProgram {
  /// The executable's file name.
  std::string_view name;
  /// What it is built on, for messages.
  std::string_view libraries;
  /// A helper that sends nothing for this long is killed.
  std::chrono::seconds max_silence{300};
};

/// Ends with the command that installs it.
std::string install_advice(const HelperProgram& program);

/// Looks beside the running program, in ../lib/pixstat, in the wheel, and in the program's RPATH. Empty if it is not
/// found.
std::filesystem::path find_helper(const HelperProgram& program);

/// Changes when the helper, or one of these files of its libraries, is replaced. It loads none of them.
std::string helper_id(const HelperProgram& program, std::initializer_list<std::filesystem::path> libraries);

/// Has an idle or a new helper decode `source` into `sink`. The meaning of `request` is up to the helper's handler.
/// If the helper dies, hangs or breaks the protocol, a new one takes over. If that one does too, this throws a BadImage
/// of the kind `unreadable`. If it is not installed, this throws an Error. Several threads may call it at once.
void decode_in_helper(const HelperProgram& program, const std::string& request, const ByteSource& source,
                      PixelSink& sink);

/// The same for a helper that answers with text or other bytes instead of pixels. The caller must validate them.
std::string ask_helper(const HelperProgram& program, const std::string& request, const ByteSource& source);

/// Ends the helpers that have had nothing to do for this long.
void dismiss_idle_helpers(std::chrono::milliseconds idle_for);

class HelperProcess;

/// Keeps one helper for several questions about a file, so that it can remember where it is. For one thread at a time.
class HelperSession {
 public:
  /// Both must outlive it.
  HelperSession(const HelperProgram& program, const ByteSource& source);
  HelperSession(const HelperSession&) = delete;
  HelperSession& operator=(const HelperSession&) = delete;
  ~HelperSession();

  /// As `ask_helper`, but the answer is valid only until the next call. After an exception, there may be no next call.
  Bytes ask(const std::string& request);
  /// A helper that takes over is first asked the earlier questions. This says that it needs only the very first.
  void forget_all_but_first() { asked_.resize(1); }

 private:
  const HelperProgram& program_;
  const ByteSource& source_;
  std::unique_ptr<HelperProcess> helper_;
  std::vector<std::string> asked_;
};

}  // namespace pixstat::inline formats
