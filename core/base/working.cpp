#include "core/base/working.hpp"

#include "core/base/error.hpp"
#include "pixstat/scan.hpp"

namespace pixstat::inline base {
namespace {

thread_local Working::Task current_task;

}  // namespace

Working::Task Working::current() {
  return current_task;
}

void Working::poll() {
  if (current_task.stop != nullptr && current_task.stop->stop_requested()) throw cancelled();
  if (current_task.observer != nullptr) current_task.observer->on_poll();
}

void Working::switch_to(Task task) {
  if (current_task.observer != nullptr && current_task.observer != task.observer) current_task.observer->on_pause();
  current_task = task;
  if (task.observer != nullptr) task.observer->on_work(task.path);
}

}  // namespace pixstat::inline base
