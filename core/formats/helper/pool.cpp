#include "core/formats/helper/pool.hpp"

#include <algorithm>

namespace pixstat::inline formats {

HelperPool& HelperPool::shared() {
  static HelperPool pool;
  return pool;
}

std::unique_ptr<HelperProcess> HelperPool::take(const HelperProgram& program) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(idle_, program.name, &Idle::name);
  if (found == idle_.end()) return nullptr;
  auto helper = std::move(found->helper);
  idle_.erase(found);
  if (helper->is_readable({})) return nullptr;  // It died while idle, which is not one of a file's two tries.
  helper->program = program;
  return helper;
}

void HelperPool::give_back(std::unique_ptr<HelperProcess> helper) {
  helper->input.trim();
  helper->output.trim();
  const std::lock_guard lock(mutex_);
  idle_.push_front({std::string(helper->program.name), std::move(helper), Clock::now()});
}

void HelperPool::dismiss(std::chrono::milliseconds idle_for) {
  std::list<Idle> dismissed;  // They are killed after the lock is released.
  const std::lock_guard lock(mutex_);
  const auto is_old = [oldest = Clock::now() - idle_for](const Idle& idle) { return idle.since <= oldest; };
  dismissed.splice(dismissed.end(), idle_, std::ranges::find_if(idle_, is_old), idle_.end());
}

void dismiss_idle_helpers(std::chrono::milliseconds idle_for) {
  HelperPool::shared().dismiss(idle_for);
}

}  // namespace pixstat::inline formats
