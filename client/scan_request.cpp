#include "client/scan_request.hpp"

#include <unistd.h>

#include <algorithm>

#include "client/front_end.hpp"
#include "core/base/address.hpp"
#include "core/base/file.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/project/resolving.hpp"

namespace pixstat::inline client {

ScanRequest request_for(const std::vector<std::string>& sources, const Options& options) {
  if (std::ranges::count(sources, "") > 0) throw Error(Failure::usage, "a source's name is empty");
  if (std::ranges::count(sources, "-") > 1) throw Error(Failure::usage, "standard input can be read only once");
  ScanRequest request{.options = options};
  for (const std::string& source : sources) request.sources.push_back({source, source});
  return with_located_addresses(std::move(request));
}

void expect_sources(const std::vector<std::string>& sources, bool takes_list) {
  if (sources.size() == 1) front_end().expected = {{sources.front(), Operand::Takes::source, takes_list}};
}

std::vector<std::string> read_names(const std::string& path) try {
  if (is_address(path))
    throw Error(Failure::usage, "--sources-from takes a file on this machine; give an address to --list");
  std::string text;
  const File file = File::open_stream(path);
  Buffer piece(size_t{64} << 10);
  while (const size_t count = file.read_some(piece.writable())) {
    if ((text += as_text(piece.bytes().first(count))).size() > limits::names_file_bytes)
      throw Error(Failure::data, printable(path) + " has more than " + count_of(limits::names_file_bytes, "byte"));
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw Error(Failure::data, printable(path) + " is in UTF-16; save it as UTF-8");
  const bool has_nul = text.find('\0') != std::string::npos;
  if (!has_nul) std::ranges::replace(text, '\r', '\n');
  std::vector<std::string> names;
  for (const std::string_view name : split(without_byte_order_mark(text), has_nul ? '\0' : '\n')) {
    if (!trimmed(name).empty())
      names.emplace_back(is_web(trimmed(name)) || is_hub(trimmed(name)) ? trimmed(name) : name);
  }
  return names;
} catch (const std::system_error& error) {
  throw cannot_read(path, error.code());
}

}  // namespace pixstat::inline client
