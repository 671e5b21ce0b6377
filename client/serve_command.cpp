#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "client/commands.hpp"
#include "client/terminal.hpp"
#include "core/base/cores.hpp"
#include "core/base/text.hpp"
#include "server/api/api.hpp"
#include "server/http/server.hpp"

namespace pixstat {
namespace {

constexpr std::string_view help_text = R"(Serves the statistics of the datasets under some folders as JSON.

Usage:
  pixstat serve --root [NAME=]DIR... [OPTIONS]

Example:
  pixstat serve --root /srv/data
  curl 'http://127.0.0.1:8470/v1/stats?dataset=data/train'

If PIXSTAT_TOKEN is set, clients must send it as a bearer token.
)";

http::Url parse_address(const std::string& listen) {
  const auto address = http::parse_authority(listen);
  if (!address || address->host.empty() || !parse_number<uint16_t>(address->port)) {
    throw Error(Failure::usage, fmt::format("--listen takes HOST:PORT, not '{}'", printable(listen)));
  }
  return *address;
}

}  // namespace

int serve_command(Arguments arguments) {
  std::vector<std::string> roots;
  std::optional<std::string> listen;
  bool no_auth = false;

  Options options;
  std::vector<Flag> flags{{"root", "[NAME=]DIR", "a folder to offer, by default under its own name; repeatable",
                           [&](const std::string& root) { roots.push_back(root); }},
                          {"listen", "HOST:PORT", "default 127.0.0.1:8470; port 0 picks a free one", store(listen)},
                          {"no-auth", "", "listen beyond loopback without a token", store(no_auth)}};
  for (const OptionSpec& spec : option_specs()) {
    if (spec.scope == OptionScope::process) flags.push_back(flag_for(spec, options));
  }
  const auto more_roots = parse_command(arguments, help_text, flags);
  if (!more_roots) return 0;
  if (roots.empty()) throw Error(Failure::usage, "name a folder to serve, as in: pixstat serve --root /srv/data");
  roots.insert(roots.end(), more_roots->begin(), more_roots->end());

  const http::Url address = parse_address(listen.value_or("127.0.0.1:8470"));
  const Access access{token_from_environment(), !no_auth};
  if (access.token.empty() && access.loopback_only && !http::is_loopback(address.host)) {
    throw Error(Failure::usage, fmt::format("on {} anyone could read the roots' statistics and file names; set "
                                            "PIXSTAT_TOKEN, or add --no-auth",
                                            printable(address.host)));
  }
  Roots offered(roots);
  http::Server server(address);
  Api api(std::move(offered), access, options.threads);  // After the server, so that its jobs end first.
  print_result(fmt::format("listening on http://{}\n", server.address().authority()));
  const int signal = server.run(std::bind_front(&Api::handle, &api), std::clamp(usable_cores() / 4, 2U, 8U));
  return signal == SIGINT ? exit_interrupted : 0;
}

}  // namespace pixstat
