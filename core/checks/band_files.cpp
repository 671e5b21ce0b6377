#include "core/checks/band_files.hpp"

#include <fmt/core.h>

#include <cctype>

#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat {
namespace {

bool is_band(std::string_view word) {
  if (word == "vv" || word == "vh" || word == "hh" || word == "hv" || word == "b8a") return true;  // Radar; Sentinel-2.
  if (word == "red" || word == "green" || word == "blue" || word == "nir") return true;
  for (const std::string_view prefix : {"band_", "band", "b"}) {
    if (word.starts_with(prefix))
      return word.size() <= prefix.size() + 3 && parse_number<unsigned>(word.substr(prefix.size()));
  }
  return false;
}

/// Where the band's name begins in the path. A resolution may follow it, as in _B02_10m.jp2.
std::optional<size_t> band_at(std::string_view path) {
  const std::string name = lower_case(name_in(without_extension(path)));
  std::string_view stem = name;
  if (stem.ends_with("_10m") || stem.ends_with("_20m") || stem.ends_with("_60m")) stem.remove_suffix(4);
  for (size_t at = 0; at < stem.size(); ++at) {
    const bool begins_word = at == 0 || std::isalnum(static_cast<unsigned char>(stem[at - 1])) == 0;
    if (begins_word && is_band(stem.substr(at))) return path.size() - name_in(path).size() + at;
  }
  return std::nullopt;
}

}  // namespace

void BandFinder::add(std::string_view path) {
  const auto at = pair_ ? std::nullopt : band_at(path);
  if (!at) return;
  if (band_at(previous_) == at && previous_.starts_with(path.substr(0, *at)) &&
      without_extension(previous_) != without_extension(path)) {
    pair_.emplace(previous_, path);
  }
  previous_ = path;
}

void BandFinder::merge(const BandFinder& other) {
  if (!pair_) pair_ = other.pair_;
}

std::optional<Warning> BandFinder::warning() const {
  if (!pair_) return std::nullopt;
  const auto& [first, second] = *pair_;
  const std::string glob = '*' + glob_escaped(first.substr(band_at(first).value_or(0)));
  return Warning{
      "band_files",
      fmt::format("{} and {} look like bands of one scene, but are summed as one channel; scan one band at a "
                  "time, as with --include {}",
                  printable(first), printable(second), shell_quoted(printable(glob)))};
}

}  // namespace pixstat
