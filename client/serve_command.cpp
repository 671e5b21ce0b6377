#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "client/front_end.hpp"
#include "client/terminal.hpp"
#include "core/base/cores.hpp"
#include "core/base/text.hpp"
#include "server/api/api.hpp"
#include "server/http/server.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view serve_help =
    R"(Serves the statistics of the datasets in some folders, as JSON and as a web page.

Usage:
  pixstat serve --root [NAME=]DIR... [OPTIONS]

Example:
  pixstat serve --root /srv/data --state /var/lib/pixstat
  curl 'http://127.0.0.1:8470/v1/stats?dataset=data/train'

If PIXSTAT_TOKEN is set, clients must send it as a bearer token. A client that sends
PIXSTAT_READ_TOKEN instead can only read saved results, and sees no file names.
)";

constexpr unsigned max_shutdown_seconds = 4;

struct ServeCall {
  std::vector<std::string> roots;
  std::optional<std::string> listen;
  std::optional<std::string> state;
  bool no_auth = false;
  Options options;
  http::Limits limits;
  BackendSettings backend;
};

template <class Limit>
Flag limit_flag(const std::string& name, std::string_view value_name, std::string_view help, Limit& limit,
                uint64_t maximum) {
  return {name, value_name, help, [=, &limit](const std::string& value) {
            const uint64_t number = parse_number<uint64_t>(value).value_or(0);
            if (number < 1 || number > maximum) {
              throw Error(Failure::usage, fmt::format("--{} takes 1 to {}, not '{}'", name, maximum, printable(value)));
            }
            limit = static_cast<Limit>(number);
          }};
}

std::vector<Flag> flags_for(ServeCall& call) {
  std::vector<Flag> flags{
      repeatable(
          {"root", "[NAME=]DIR",
           "a folder, or an s3://, https:// or hf:// address, that clients may scan; they call it NAME (default: the "
           "folder's name); repeatable",
           [&](const std::string& root) { call.roots.push_back(root); }}),
      {"listen", "HOST:PORT", "the address to listen on (default: 127.0.0.1:8470); port 0 picks a free port",
       store(call.listen)},
      {"state", "DIR", "keep saved results, watches, jobs and the cache in DIR", store(call.state)},
      {"no-auth", "", "let other computers connect without a token", store(call.no_auth)}};
  add_flags(
      OptionGroup::limits,
      {limit_flag("max-queue", "N", "maximum number of waiting scans (default: 256)", call.backend.max_waiting, 10'000),
       limit_flag("max-connections", "N", "maximum number of connections (default: 1000)", call.limits.connections,
                  1'000'000),
       limit_flag("max-upload", "BYTES", "maximum size of an upload (default: 256 GiB)", call.limits.upload_bytes,
                  uint64_t{1} << 60),
       limit_flag("timeout", "SECONDS", "time limit for an idle or slow client (default: 30)", call.limits.timeout,
                  86'400)},
      flags);
  add_scan_flags("serve", call.options, flags);
  return flags;
}

http::Url parse_address(const std::string& listen) {
  const auto address = http::parse_authority(listen);
  if (!address || address->host.empty() || !parse_number<uint16_t>(address->port)) {
    throw Error(Failure::usage, fmt::format("--listen takes HOST:PORT, not '{}'", printable(listen)));
  }
  return *address;
}

Access access_for(const http::Url& address, bool no_auth) {
  Access access{token_from_environment("PIXSTAT_TOKEN"), !no_auth, token_from_environment("PIXSTAT_READ_TOKEN")};
  if (!access.read_token.empty() && (access.token.empty() || access.token == access.read_token)) {
    throw Error(Failure::usage,
                "PIXSTAT_READ_TOKEN has no effect unless PIXSTAT_TOKEN is also set, to a different value");
  }
  if (access.token.empty() && access.loopback_only && !http::is_loopback(address.host)) {
    throw Error(Failure::usage, fmt::format("on {} anyone could read the roots' statistics and file names; set "
                                            "PIXSTAT_TOKEN, or add --no-auth",
                                            printable(address.host)));
  }
  return access;
}

int exit_code_for(int signal) {
  return signal == SIGINT ? exit_interrupted : 0;
}

void shut_down(Backend& backend, int signal) {
  // Do not wait for a stuck decoder or an unresponsive disk. The store survives a sudden exit.
  static std::atomic<int> code;
  code = exit_code_for(signal);
  std::signal(SIGALRM, [](int) { ::_exit(code); });
  ::alarm(signal == SIGINT ? 1 : max_shutdown_seconds);
  backend.close();
}

}  // namespace

int serve_command() {
  ServeCall call;
  const auto more_roots = front_end().parse(serve_help, flags_for(call));
  if (!more_roots) return 0;
  if (call.roots.empty()) throw Error(Failure::usage, "name a folder to serve, as in: pixstat serve --root /srv/data");
  if (call.state == "") throw Error(Failure::usage, "--state takes a folder");
  call.roots.insert(call.roots.end(), more_roots->begin(), more_roots->end());

  const http::Url address = parse_address(call.listen.value_or("127.0.0.1:8470"));
  const Access access = access_for(address, call.no_auth);
  call.backend.state = call.state.value_or("");
  call.backend.cache = call.options.cache.empty() ? call.backend.state : call.options.cache;
  call.backend.cores = call.options.thread_count();

  std::signal(SIGPIPE, SIG_IGN);  // The reader of the log may close its pipe.
  Roots roots(call.roots);
  http::Server server(address, call.limits, std::clamp(usable_cores() / 4, 2U, 8U));
  Backend backend(std::move(roots), call.backend);  // After the server, so that its scans end first.
  backend.resume();
  if (!call.state) backend.log.write("without --state, jobs and the cache are lost when the server stops");
  front_end().print(fmt::format("listening on http://{}\n", server.address().authority()));
  Api api(backend, access);
  return exit_code_for(server.run(api, [&](int signal) { shut_down(backend, signal); }));
}

}  // namespace pixstat::inline client
