#pragma once

#include "core/options/scan_command.hpp"

namespace pixstat::inline client {

/// Advice for a mistake that no option of a scan resolves: a whole command to type.
struct Correction {
  ScanCommand command;
  std::string note;
};

/// A mistake in the command itself. Only a terminal shows the corrections, so the message must do without them.
class CommandError : public Error {
 public:
  CommandError(Failure failure, const std::string& message, std::vector<Correction> corrections)
      : Error(failure, message), corrections_(std::make_shared<std::vector<Correction>>(std::move(corrections))) {}

  const std::vector<Correction>& corrections() const { return *corrections_; }

 private:
  /// Shared, so that copying an exception cannot throw.
  std::shared_ptr<const std::vector<Correction>> corrections_;
};

}  // namespace pixstat::inline client
