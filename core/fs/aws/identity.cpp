#include "core/fs/aws/identity.hpp"

#include <algorithm>

#include "core/fs/aws/profile.hpp"

namespace pixstat::aws {
namespace {

constexpr std::chrono::minutes longest_margin(5);
constexpr std::chrono::seconds pause_after_failure(10);
constexpr std::chrono::milliseconds shortest_pause(500);

}  // namespace

void Identity::fetch() {
  try {
    Credentials fresh = provider_();
    failure_.reset();
    if (!fresh.key.empty() || credentials_.key.empty()) credentials_ = std::move(fresh);
  } catch (const Error& error) {
    if (error.failure() == Failure::cancelled) throw;
    failure_ = error;
  }
  const auto now = Clock::now();
  next_fetch_ = failure_ ? now + pause_after_failure : Clock::time_point::max();
  if (credentials_.expiry) {
    const Clock::duration margin = std::min<Clock::duration>((*credentials_.expiry - now) / 2, longest_margin);
    next_fetch_ = std::max(std::min(next_fetch_, *credentials_.expiry - margin), now + shortest_pause);
  }
}

std::optional<Credentials> Identity::credentials() {
  if (!provider_) return Credentials();
  const std::lock_guard lock(mutex_);
  if (Clock::now() >= next_fetch_) fetch();
  // Where a refresh fails, the old ones serve while they last.
  const bool is_valid =
      !credentials_.key.empty() && Clock::now() < credentials_.expiry.value_or(Clock::time_point::max());
  if (failure_ && !is_valid) throw Error(*failure_);
  return credentials_.key.empty() ? std::nullopt : std::optional(credentials_);
}

bool Identity::renew(const Credentials& expired) {
  if (!provider_) return false;
  const std::lock_guard lock(mutex_);
  const auto is_same = [&] { return credentials_.key == expired.key && credentials_.token == expired.token; };
  if (is_same()) fetch();
  return !is_same();
}

Identities::Identities(const S3Settings& settings, const std::stop_token& stop) {
  const Profile profile = Profile::chosen();
  const Provider configured = configured_provider(profile, settings.region, stop);
  if (configured) all.emplace_back(configured);
  if (credentials_in_variables().key.empty()) all.emplace_back(nullptr);
  if (configured) return;
  // Another store has no use for an instance's role.
  const bool is_aws = settings.endpoint.empty() || settings.endpoint.find(".amazonaws.com") != std::string::npos;
  if (const std::string endpoint = profile.instance_endpoint(); is_aws || !endpoint.empty())
    all.emplace_back([endpoint, stop] { return from_instance(endpoint, stop); });
}

}  // namespace pixstat::aws
