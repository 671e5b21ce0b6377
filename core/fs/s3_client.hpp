#pragma once

#include <vector>

#include "core/fs/aws/bucket_regions.hpp"
#include "core/fs/aws/identity.hpp"
#include "core/fs/connection.hpp"
#include "core/fs/s3_object.hpp"
#include "core/fs/s3_settings.hpp"

namespace pixstat::inline fs {

/// Throws Error unless it is s3://BUCKET or s3://BUCKET/KEY.
S3Place s3_place(std::string_view location, std::string label);

struct S3Page {
  std::vector<S3Object> objects;
  /// With their closing slashes.
  std::vector<std::string> folders;
  /// Empty on the last page.
  std::string next;
};

struct S3ListRequest {
  S3Place prefix;
  /// List only the direct children.
  bool is_shallow = false;
  size_t max_keys = 1000;
  /// The previous page's `next`.
  std::string after;
};

/// S3's two requests, each retried after temporary errors. Not thread-safe. Calls throw Error.
class S3Client {
 public:
  S3Client(const S3Settings& settings, aws::Identities& identities, aws::BucketRegions& regions, Connection& connection)
      : settings_(settings), identities_(identities), regions_(regions), connection_(connection) {}

  S3Page list(const S3ListRequest& listing);
  /// Exactly these bytes of the version that was listed. An interrupted transfer is resumed.
  Buffer read(const S3Object& object, uint64_t first, uint64_t count);

 private:
  /// In these three, `request.url` is what follows the bucket's URL.
  HttpResponse send(const S3Place& place, const HttpRequest& request);
  /// Sends it once more if the bucket turns out to be in another region.
  HttpResponse send_to_bucket(const aws::Credentials& credentials, const std::string& bucket,
                              const HttpRequest& request);
  /// The answer, which is a refusal if the store does not accept the identity. Throws for temporary errors.
  HttpResponse send_as(const aws::Credentials& credentials, const std::string& bucket, const std::string& region,
                       HttpRequest request);

  const S3Settings& settings_;
  aws::Identities& identities_;
  aws::BucketRegions& regions_;
  Connection& connection_;
};

}  // namespace pixstat::inline fs
