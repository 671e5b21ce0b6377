#include "core/formats/helper/pool.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace pixstat::inline formats {
namespace {

struct IdleHelper {
  std::string name;
  std::unique_ptr<HelperProcess> helper;
  std::chrono::steady_clock::time_point since = std::chrono::steady_clock::now();
};

std::mutex pool_mutex;
/// The last one to be used comes first, so that those which are not needed grow old.
std::list<IdleHelper> idle_helpers;

}  // namespace

std::unique_ptr<HelperProcess> take_idle_helper(const HelperProgram& program) {
  const std::lock_guard lock(pool_mutex);
  const auto found = std::ranges::find(idle_helpers, program.name, &IdleHelper::name);
  if (found == idle_helpers.end()) return nullptr;
  auto helper = std::move(found->helper);
  idle_helpers.erase(found);
  // A helper that died while idle does not use up one of a file's two tries.
  if (helper->is_readable({})) return nullptr;
  helper->program = program;
  return helper;
}

void give_back_helper(std::unique_ptr<HelperProcess> helper) {
  helper->input.trim();
  helper->output.trim();
  const std::lock_guard lock(pool_mutex);
  idle_helpers.push_front({std::string(helper->program.name), std::move(helper)});
}

void dismiss_idle_helpers(std::chrono::milliseconds idle_for) {
  std::list<IdleHelper> dismissed;  // They are killed after the lock is released.
  const std::lock_guard lock(pool_mutex);
  const auto is_old = [oldest = std::chrono::steady_clock::now() - idle_for](const IdleHelper& idle) {
    return idle.since <= oldest;
  };
  dismissed.splice(dismissed.end(), idle_helpers, std::ranges::find_if(idle_helpers, is_old), idle_helpers.end());
}

}  // namespace pixstat::inline formats
