#include "client/front_end.hpp"

#include <algorithm>

#include "client/terminal.hpp"
#include "core/base/memory.hpp"

namespace pixstat::inline client {
namespace {

FrontEnd* running_front_end = nullptr;

}  // namespace

ScanCommand command_for(std::vector<std::string> sources, const Options& options) {
  if (!sources.empty() && std::ranges::count(commands, sources.front(), &Command::name) > 0)
    sources.front().insert(0, "./");
  return {sources, options};
}

FrontEnd& front_end() {
  return *running_front_end;
}

int FrontEnd::run() {
  const auto end_with = [this](const Error& error) {
    fail(std::string(name_of(error.failure())), error.what(), error.advice());
    return error.failure() == Failure::usage ? exit_usage : exit_failure;
  };
  running_front_end = this;
  try {
    command_ = choose_command();
    return command_.run();
  } catch (const Error& error) {
    return end_with(error);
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

void FrontEnd::report_with_usable_advice(std::string_view level, Warning remark) {
  const auto is_refused = [this](const auto& option) {
    return command_.scans && !takes_option(command_.name, request_option(option.first));
  };
  std::erase_if(remark.advice, [&](const Advice& advice) { return std::ranges::any_of(advice.options, is_refused); });
  report(level, remark);
}

}  // namespace pixstat::inline client
