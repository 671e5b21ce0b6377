#pragma once

#include <functional>

#include "core/fs/aws/issuers.hpp"
#include "core/fs/aws/profile.hpp"

namespace pixstat::aws {

/// Gives fresh credentials from one place. Throws Error.
using Provider = std::function<Credentials()>;

/// The keys of the environment. Throws Error if only one is set.
Credentials credentials_in_variables();

/// The first provider of botocore's chain that is configured, even if it will fail. Empty if only an instance's role
/// is left. It asks nobody for credentials yet. Throws Error for a malformed setting.
Provider configured_provider(const Profile& profile, const std::string& region, const std::stop_token& stop);

}  // namespace pixstat::aws
