#pragma once

#include "core/layout/roles.hpp"
#include "core/scan/label_store.hpp"
#include "core/scan/pass.hpp"

namespace pixstat::inline scanning {

// The passes that come before the one that counts. They read the sources again, and throw Error.

/// A listing of all files, with a few of each series decoded.
struct Survey {
  DatasetTally tally;
  DatasetLayout layout;
};

Survey survey(const ScanRequest& request, const std::stop_token& stop);

/// Those at which a Sampler takes as many of the counted images as --sample asks for.
std::map<std::string, uint64_t> sample_thresholds(const ScanRequest& request, const std::stop_token& stop);

/// All labels of the dataset, whichever files the request selects.
std::unique_ptr<LabelStore> collect_labels(const ScanRequest& request, const std::stop_token& stop);

/// The sources' names for the user.
std::vector<std::string> labels_of(const ScanRequest& request);

}  // namespace pixstat::inline scanning
