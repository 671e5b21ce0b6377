#pragma once

#include <map>

#include "core/base/address.hpp"
#include "core/fs/url.hpp"
#include "pixstat/source.hpp"

/// The location of an address is used like a path: names are added to it and taken from it, and its ending tells its
/// format. So on the web, its path is decoded, and all else that a request needs is packed before the host:
/// https://PACKED@host/my cat.png. That may be secret, so only labels are ever shown.
namespace pixstat::inline fs {

/// For a path or an address as a user writes it. Throws Error for an address that cannot be read.
Source source_at(const std::string& typed);

/// How much of an address's location names its bucket, its host or its repository.
size_t top_size(std::string_view location);
/// Without a closing slash, and in an address with "." and ".." followed, but never above its top. A path on disk
/// stays as it is.
std::string normal_location(std::string_view location);
/// The path from `folder` to `location`, if they are addresses and it lies there.
std::optional<std::string> address_below(std::string_view folder, std::string_view location);

/// For a location on the web. What lies near an address that was typed has its user and its query too.
Url url_at(std::string_view location);
/// Whether no server could take `url` for something outside `folder`.
bool stays_below(const Url& folder, const Url& url);

/// A location on the Hub, in its parts.
struct HubPlace {
  explicit HubPlace(std::string_view location);

  /// The repository's location, with its revision.
  std::string top;
  /// OWNER/NAME
  std::string repository;
  /// Encoded, so that it has no slash.
  std::string revision;
  std::string path;
};

/// Tells addresses apart that differ only in their queries, which may not be shown.
class AddressLabels {
 public:
  /// As `shown_address`, but the second with that text has ~2 before its ending, and so on.
  std::string of(const std::string& typed);

 private:
  /// Hashes, since signed addresses are long.
  std::map<__uint128_t, uint64_t> numbers_;
  std::map<__uint128_t, uint64_t> namesakes_;
};

}  // namespace pixstat::inline fs
