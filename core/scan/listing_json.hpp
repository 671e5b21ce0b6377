#pragma once

#include "pixstat/scan.hpp"

/// What `pixstat ls` and a server say of a dataset.
namespace pixstat::inline scanning {

std::string write_listing(const DatasetSummary& listing);
/// Without the inputs. Throws Error, which calls the text `what`.
DatasetSummary read_listing(std::string_view text, std::string_view what);

/// The request's sources in a few words.
std::string listed_place(const ScanRequest& request);
/// Set if the listing has no series.
std::optional<Error> refusal_of_listing(const DatasetSummary& listing, const ScanRequest& request);

}  // namespace pixstat::inline scanning
