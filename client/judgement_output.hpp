#pragma once

#include <string>

namespace pixstat::inline release {
struct Judgement;
}

namespace pixstat::inline client {

/// A table of the findings, a table of the numbers for each place that has wrong ones, and the verdict.
std::string judgement_text(const Judgement& judgement);
std::string judgement_json(const Judgement& judgement);

}  // namespace pixstat::inline client
