#include "server/jobs/job_queue.hpp"

namespace pixstat {

JobQueue::JobQueue(unsigned running, size_t waiting) : most_waiting_(waiting) {
  for (unsigned i = 0; i < running; ++i) threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

JobQueue::~JobQueue() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

bool JobQueue::try_add(Job job) {
  const std::lock_guard lock(mutex_);
  if (waiting_.size() >= most_waiting_) return false;
  waiting_.push_back(std::move(job));
  added_.notify_one();
  return true;
}

void JobQueue::work(const std::stop_token& stop) {
  for (;;) {
    std::unique_lock lock(mutex_);
    added_.wait(lock, stop, [this] { return !waiting_.empty(); });
    if (stop.stop_requested()) return;
    const Job job = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    job(stop);
  }
}

}  // namespace pixstat
