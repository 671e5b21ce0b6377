#pragma once

#include "core/document/state.hpp"

namespace pixstat::inline document {

/// The numbers of each input that has files in the chosen split. In a listing, files count whether decoded or not.
std::vector<Input> inputs_of(const State& state, const Options& options, bool is_listing);
/// Those that count come first. Labels have no mean and std where a resize has blended their values.
std::vector<Series> all_series_of(const State& state, const Options& options);

/// With the names that the files or the dataset give them.
std::vector<Channel> named_channels(const Tally& tally, const KindGroup& kinds);

}  // namespace pixstat::inline document
