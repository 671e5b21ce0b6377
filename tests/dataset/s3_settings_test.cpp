#include "core/storage/s3_settings.hpp"

#include <catch2/catch.hpp>

namespace pixstat::test {
namespace {

TEST_CASE("a bucket's URL follows the region, the endpoint and the addressing style", "[dataset]") {
  using enum S3Settings::Addressing;
  const S3Settings aws;
  const std::string store = "http://store.test:9000";
  CHECK(aws.url_of("b", "eu-west-1") == "https://b.s3.eu-west-1.amazonaws.com/");
  CHECK(aws.url_of("a.b", "eu-west-1") == "https://s3.eu-west-1.amazonaws.com/a.b/");
  CHECK(S3Settings{.addressing = path}.url_of("b", "eu-west-1") == "https://s3.eu-west-1.amazonaws.com/b/");
  CHECK(aws.url_of("b", "cn-north-1") == "https://b.s3.cn-north-1.amazonaws.com.cn/");
  CHECK(S3Settings{store}.url_of("b", "cn-north-1") == "http://store.test:9000/b/");
  CHECK(S3Settings{.endpoint = store, .addressing = virtual_host}.url_of("b", "") == "http://b.store.test:9000/");
}

}  // namespace
}  // namespace pixstat::test
