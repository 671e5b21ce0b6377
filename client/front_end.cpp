#include "client/front_end.hpp"

#include <algorithm>

#include "client/terminal.hpp"
#include "core/base/memory.hpp"

namespace pixstat::inline client {
namespace {

FrontEnd* running_front_end = nullptr;

}  // namespace

ScanCommand command_for(std::vector<std::string> sources, const Options& options) {
  if (!sources.empty() && is_command(sources.front())) sources.front().insert(0, "./");
  return {sources, options};
}

FrontEnd& front_end() {
  return *running_front_end;
}

int FrontEnd::end_with(const Error& error, std::vector<Correction> corrections) {
  report_with_usable_advice("error", {std::string(name_of(error.failure())), error.what(), error.advice()},
                            std::move(corrections));
  return error.failure() == Failure::usage ? exit_usage : exit_failure;
}

int FrontEnd::run() {
  running_front_end = this;
  try {
    command_ = choose_command();
    return command_.run();
  } catch (const CommandError& error) {
    return end_with(error, error.corrections());
  } catch (const Error& error) {
    const std::optional<CommandError> cause = wrong_operand(error, expected, typed);
    return cause ? end_with(*cause, cause->corrections()) : end_with(error);
  } catch (const std::bad_alloc&) {
    return end_with(out_of_memory());
  } catch (const std::exception& exception) {
    return end_with({Failure::internal, exception.what()});
  }
}

void FrontEnd::warn(Warning warning) {
  report_with_usable_advice("warning", std::move(warning));
}

void FrontEnd::warn(std::string_view kind, const std::vector<std::string>& messages) {
  for (const std::string& message : messages) warn({std::string(kind), message});
}

void FrontEnd::fail(std::string kind, std::string message, std::vector<Advice> advice) {
  report_with_usable_advice("error", {std::move(kind), std::move(message), std::move(advice)});
}

void FrontEnd::report_with_usable_advice(std::string_view level, Warning remark, std::vector<Correction> corrections) {
  const auto is_refused = [this](const auto& option) {
    return command_.scans && !takes_option(command_.name, request_option(option.first));
  };
  std::erase_if(remark.advice, [&](const Advice& advice) { return std::ranges::any_of(advice.options, is_refused); });
  report(level, remark, std::move(corrections));
}

}  // namespace pixstat::inline client
