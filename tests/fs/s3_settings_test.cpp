#include "core/fs/s3_settings.hpp"

#include <catch2/catch.hpp>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <optional>

#include "core/fs/aws/profile.hpp"
#include "tests/support/scratch.hpp"

namespace pixstat::test {
namespace {

TEST_CASE("a bucket's URL follows the region, the endpoint and the addressing style", "[fs]") {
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

/// Hides the user's own AWS settings during a test. Nothing here makes a request.
class AwsAccount {
 public:
  AwsAccount() {
    std::vector<std::string> names;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string_view text = *entry;
      if (text.starts_with("AWS_")) names.emplace_back(text.substr(0, text.find('=')));
    }
    for (const std::string& name : names) set(name, "");
    set("AWS_CONFIG_FILE", files.path("config"));
    set("AWS_SHARED_CREDENTIALS_FILE", files.path("credentials"));
  }
  AwsAccount(const AwsAccount&) = delete;
  AwsAccount& operator=(const AwsAccount&) = delete;
  ~AwsAccount() {
    for (const auto& [name, value] : before_) {
      if (value) {
        ::setenv(name.c_str(), value->c_str(), 1);
      } else {
        ::unsetenv(name.c_str());
      }
    }
  }

  void set(const std::string& name, const std::string& value) {
    const char* const old = std::getenv(name.c_str());
    before_.emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
    ::setenv(name.c_str(), value.c_str(), 1);
  }

  static std::string endpoints() {
    return S3Settings::from_environment().endpoint + ' ' + aws::Profile::chosen().endpoint_of("sts");
  }

  Scratch files;

 private:
  std::map<std::string, std::optional<std::string>> before_;
};

TEST_CASE_METHOD(AwsAccount, "each place for an endpoint overrides the one before", "[fs]") {
  CHECK(endpoints() == " ");
  const std::string profile = "[default]\nendpoint_url = http://profile.test/\n";
  files.write("config", profile + "s3 =\n  endpoint_url = http://unread.test\n");
  CHECK(endpoints() == "http://profile.test http://profile.test");
  files.write("config", profile + "services = a\n[services a]\nsts =\n  endpoint_url = http://section.test\n");
  CHECK(endpoints() == "http://profile.test http://section.test");
  set("AWS_ENDPOINT_URL", "http://all.test");
  CHECK(endpoints() == "http://all.test http://all.test");
  set("AWS_ENDPOINT_URL_S3", "http://s3.test");
  CHECK(endpoints() == "http://s3.test http://all.test");
  set("AWS_ENDPOINT_URL_STS", "http://sts.test");
  CHECK(endpoints() == "http://s3.test http://sts.test");
}

TEST_CASE_METHOD(AwsAccount, "configured endpoints can be ignored", "[fs]") {
  set("AWS_ENDPOINT_URL", "http://all.test");
  files.write("config", "[default]\nservices = missing\nignore_configured_endpoint_urls = True\n");
  CHECK(endpoints() == " ");
  set("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "false");
  CHECK(endpoints() == "http://all.test http://all.test");
  files.write("config", "");
  set("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "TRUE");
  CHECK(endpoints() == " ");
}

TEST_CASE_METHOD(AwsAccount, "a profile is put together as in botocore", "[fs]") {
  files.write("other",
              "[DEFAULT]\nca_bundle = all.pem\n[profile a]\nregion = a\n[profile 'b c']\nregion = b\n"
              "ec2_metadata_service_endpoint = http://metadata.test/\ns3 =\n  addressing_style = path\n");
  files.write("credentials", "[a]\nregion = later\n");
  set("AWS_FOLDER", files.path());
  set("AWS_CONFIG_FILE", "${AWS_FOLDER}/other");
  set("AWS_PROFILE", "a");
  CHECK(S3Settings::from_environment().region == "later");
  CHECK(S3Settings::from_environment().ca_bundle == "all.pem");
  set("AWS_DEFAULT_PROFILE", "b c");
  CHECK(S3Settings::from_environment().region == "b");
  CHECK(S3Settings::from_environment().addressing == S3Settings::Addressing::path);
  CHECK(aws::Profile::chosen().instance_endpoint() == "http://metadata.test");
}

}  // namespace
}  // namespace pixstat::test
