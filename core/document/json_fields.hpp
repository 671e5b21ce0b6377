#pragma once

#include <nlohmann/json.hpp>

#include <functional>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "pixstat/document.hpp"

/// For the .cpp files that read and write a document's fields. What is wrong is thrown as any std::exception.
namespace pixstat::inline document {

inline constexpr std::string_view document_schema = "pixstat";

inline constexpr std::array<std::pair<const char*, std::optional<double> Channel::*>, 5> channel_statistics{
    {{"mean", &Channel::mean},
     {"std", &Channel::std},
     {"min", &Channel::min},
     {"max", &Channel::max},
     {"mean_of_image_stds", &Channel::mean_of_image_stds}}};

/// The schema is NAME/VERSION.
void check_schema(const Json& json, std::string_view name, unsigned newest);

template <class T>
T known(std::optional<T> value, const std::string& what) {
  if (!value) throw std::invalid_argument("it has a bad " + what);
  return std::move(*value);
}

/// The library's own conversion would take -1 and 2.9.
uint64_t read_count(const Json& json);
std::optional<double> read_value(const Json& json);
Fingerprint read_fingerprint(const Json& json);
/// One channel's value under `key`.
const Json& cell(const Json& json, const char* key, size_t index, size_t channels);

template <class Items, class Get>
Json column(const Items& items, const Get& get) {
  Json values = Json::array();
  for (const auto& item : items) values.push_back(std::invoke(get, item));
  return values;
}

Json write_problem(const Problem& problem);
Problem read_problem(const Json& json);
Json write_warning(const Warning& warning);
Warning read_warning(const Json& json);
/// `used` images were drawn.
Json write_sampling(const Sampling& sampling, uint64_t used);
Sampling read_sampling(const Json& json, size_t channels);
Kind read_kind(const std::string& text);

Json text_or_null(const std::string& text);
Json or_null(std::optional<double> value);
/// For a key that the object does not have yet. Unlike operator[], it does not look through all the others.
void append_key(Json& object, const std::string& key, Json value);

Json column_of(const std::vector<Channel>& channels, std::optional<double> Channel::*statistic);

bool has_schema_key(const Json& json);

/// Reads, and makes an Error about `what` of any fault.
template <class Read>
auto read_as_document(const Json& json, std::string_view what, Read read) {
  try {
    return read(json);
  } catch (const std::exception& error) {
    if (!has_schema_key(json)) throw not_a_document(what, "it is JSON, but has no key \"schema\"");
    throw Error(Failure::data, "cannot read " + std::string(what) + " as a pixstat document: " + reason_of(error));
  }
}

}  // namespace pixstat::inline document
