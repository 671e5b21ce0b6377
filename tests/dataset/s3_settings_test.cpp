#include "core/storage/s3_settings.hpp"

#include <catch2/catch.hpp>

namespace pixstat::test {
namespace {

TEST_CASE("a bucket's URL follows the region, the endpoint and the addressing style", "[dataset]") {
  using enum S3Settings::Addressing;
  CHECK(S3Settings{"", "eu-west-1"}.url_of("b") == "https://b.s3.eu-west-1.amazonaws.com/");
  CHECK(S3Settings{"", "eu-west-1"}.url_of("a.b") == "https://s3.eu-west-1.amazonaws.com/a.b/");
  CHECK(S3Settings{"", "eu-west-1", path}.url_of("b") == "https://s3.eu-west-1.amazonaws.com/b/");
  CHECK(S3Settings{"", "cn-north-1"}.url_of("b") == "https://b.s3.cn-north-1.amazonaws.com.cn/");
  CHECK(S3Settings{"http://store.test:9000", "cn-north-1"}.url_of("b") == "http://store.test:9000/b/");
  CHECK(S3Settings{"http://store.test:9000", "", virtual_host}.url_of("b") == "http://b.store.test:9000/");
}

}  // namespace
}  // namespace pixstat::test
