#include "core/fs/http_client.hpp"

#include <curl/curl.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "core/base/error.hpp"
#include "core/base/handle.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline fs {
namespace {

constexpr long connect_timeout_s = 10;
constexpr int poll_ms = 50;

/// libcurl and its thirty libraries would make every local scan start 50% slower, so it is loaded on first use.
void* curl_symbol(const char* name) {
  static void* const library = [] {
    void* const opened = ::dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (opened == nullptr) throw Error(Failure::data, fmt::format("cannot load libcurl: {}", ::dlerror()));
    reinterpret_cast<decltype(&curl_global_init)>(::dlsym(opened, "curl_global_init"))(CURL_GLOBAL_DEFAULT);
    return opened;
  }();
  return ::dlsym(library, name);
}

#define CURL_CALL(name)                                                                                 \
  (*[] {                                                                                                \
    static auto* const function = reinterpret_cast<decltype(&curl_##name)>(curl_symbol("curl_" #name)); \
    return function;                                                                                    \
  }())

void free_list(curl_slist* list) {
  CURL_CALL(slist_free_all)(list);
}

void free_easy(CURL* easy) {
  CURL_CALL(easy_cleanup)(easy);
}

void free_multi(CURLM* multi) {
  CURL_CALL(multi_cleanup)(multi);
}

/// The wheel's libcurl does not know where this system keeps them: as Debian, Red Hat, SUSE or Alpine does.
const char* system_certificates() {
  for (const char* const file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                 "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (::access(file, R_OK) == 0) return file;
  }
  return nullptr;
}

class Exchange {
 public:
  Exchange(CURLM* multi, const HttpRequest& request) : multi_(multi), request_(request) {
    set_connection();
    set_request();
    set(CURLOPT_HEADERFUNCTION, &callback<&Exchange::take_header>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &callback<&Exchange::take_body>);
    set(CURLOPT_WRITEDATA, this);
    CURL_CALL(multi_add_handle)(multi_, easy_.get());
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { remove_(multi_, easy_.get()); }

  HttpResponse finish() {
    for (int running = 1;;) {
      if (request_.poll) request_.poll();
      if (CURL_CALL(multi_perform)(multi_, &running) != CURLM_OK) throw std::bad_alloc();
      if (running == 0) break;
      CURL_CALL(multi_poll)(multi_, nullptr, 0, poll_ms, nullptr);
    }
    if (error_) std::rethrow_exception(error_);
    if (response_.status == 407) {
      throw Error(Failure::data,
                  "the proxy answered 407, so it needs a valid user name and password; give them in https_proxy or "
                  "http_proxy, as in http://USER:PASSWORD@HOST:PORT");
    }
    int more = 0;
    const CURLcode code = allocated(CURL_CALL(multi_info_read)(multi_, &more))->data.result;
    if (code == CURLE_PEER_FAILED_VERIFICATION) throw UntrustedServer("the server's certificate is not trusted");
    if (code == CURLE_SSL_CACERT_BADFILE)
      throw UntrustedServer("the file of trusted certificates cannot be read as PEM");
    // A server that refuses a body may close before all of it is sent.
    if (code != CURLE_OK && (code != CURLE_SEND_ERROR || response_.status < 400)) {
      throw HttpError(lower_case(CURL_CALL(easy_strerror)(code)));
    }
    curl_off_t wait_s = 0;
    CURL_CALL(easy_getinfo)(easy_.get(), CURLINFO_RETRY_AFTER, &wait_s);
    response_.retry_after = std::chrono::seconds(std::clamp<curl_off_t>(wait_s, 0, INT32_MAX));
    const char* redirect = nullptr;
    CURL_CALL(easy_getinfo)(easy_.get(), CURLINFO_REDIRECT_URL, &redirect);
    if (redirect != nullptr) response_.redirect = redirect;
    return std::move(response_);
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    set_(easy_.get(), option, value);
  }

  void set_connection() {
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_BUFFERSIZE, 128L << 10);
    set(CURLOPT_CONNECTTIMEOUT, connect_timeout_s);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(request_.idle_timeout.count()));
    static const char* const system_file = system_certificates();
    if (system_file != nullptr) set(CURLOPT_CAINFO, system_file);
    for (const char* const name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {  // As the curl program does.
      if (const char* const file = std::getenv(name); file != nullptr && *file != '\0') set(CURLOPT_CAINFO, file);
    }
    if (!request_.ca_bundle.empty()) {
      set(CURLOPT_CAINFO, request_.ca_bundle.c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    if (request_.ignores_proxies) set(CURLOPT_NOPROXY, "*");
  }

  void set_request() {
    if (request_.upload) {
      set(CURLOPT_POST, 1L);
      set(CURLOPT_READFUNCTION, &callback<&Exchange::give_body>);
      set(CURLOPT_READDATA, this);
    } else if (!request_.body.empty()) {
      set(CURLOPT_POSTFIELDS, request_.body.data());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
    }
    if (request_.decodes) set(CURLOPT_ACCEPT_ENCODING, "identity");
    if (request_.method == "HEAD") set(CURLOPT_NOBODY, 1L);
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    for (const std::string& header : request_.headers) {
      headers_.reset(allocated(CURL_CALL(slist_append)(headers_.release(), header.c_str())));
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
    if (request_.signer.key.empty()) return;
    set(CURLOPT_AWS_SIGV4, request_.signer.scope.c_str());
    set(CURLOPT_USERNAME, request_.signer.key.c_str());
    set(CURLOPT_PASSWORD, request_.signer.secret.c_str());
  }

  template <auto Member>
  static size_t callback(char* data, size_t size, size_t count, void* exchange) {
    auto& self = *static_cast<Exchange*>(exchange);
    try {
      return (self.*Member)({reinterpret_cast<uint8_t*>(data), size * count});
    } catch (...) {
      self.error_ = std::current_exception();
      return CURL_READFUNC_ABORT;  // To the other callbacks it is a wrong count, which ends the transfer too.
    }
  }

  size_t take_header(MutableBytes bytes) {
    const std::string_view line = as_text(bytes);
    if (line.starts_with("HTTP/")) {
      response_ = {parse_number<long>(line.substr(line.find(' ') + 1, 3)).value_or(0)};
      response_.has_clear_end = !line.starts_with("HTTP/1");
    } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      const std::string name = lower_case(line.substr(0, colon));
      std::string& value = response_.headers[name];
      // Only a list may come in several lines.
      value = (name == "link" && !value.empty() ? value + ", " : "").append(trimmed(line.substr(colon + 1)));
      if (is_among(name, "content-length transfer-encoding")) response_.has_clear_end = true;
    }
    return bytes.size();
  }

  size_t take_body(MutableBytes bytes) {
    if (request_.download && response_.status / 100 == 2) {
      request_.download(response_, bytes);
    } else {
      if (response_.body.size() > limits::document_bytes) throw HttpError("the response is too large");
      response_.body += as_text(bytes);
    }
    return bytes.size();
  }

  size_t give_body(MutableBytes into) { return request_.upload(into); }

  decltype(&curl_easy_setopt) set_ = CURL_CALL(easy_setopt);
  decltype(&curl_multi_remove_handle) remove_ = CURL_CALL(multi_remove_handle);
  CURLM* multi_;
  const HttpRequest& request_;
  HttpResponse response_;
  std::exception_ptr error_;
  Handle<curl_slist, free_list> headers_;
  Handle<CURL, free_easy> easy_{allocated(CURL_CALL(easy_init)())};
};

}  // namespace

HttpClient::HttpClient() : connections_(allocated(CURL_CALL(multi_init)()), free_multi) {}

HttpResponse HttpClient::send(const HttpRequest& request) {
  return Exchange(connections_.get(), request).finish();
}

std::chrono::milliseconds backoff(int failures, std::chrono::milliseconds first, std::chrono::milliseconds longest) {
  const auto pause_ms = std::min(first * (1 << std::min(failures - 1, 20)), longest).count();
  std::random_device random;
  return std::chrono::milliseconds(std::uniform_int_distribution(pause_ms / 2, pause_ms)(random));
}

bool may_be_same_etag(std::string first, std::string second) {
  for (std::string* const etag : {&first, &second}) {
    if (etag->starts_with("W/")) etag->erase(0, 2);
    std::erase(*etag, '"');
  }
  return first.empty() || second.empty() || first == second;
}

}  // namespace pixstat::inline fs
