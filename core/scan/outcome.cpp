#include "core/scan/outcome.hpp"

#include "core/base/overloaded.hpp"

namespace pixstat {

void record(const Item& item, const Outcome& outcome, const Options& options, Tally& tally) {
  const auto record_skipped = [&](const Skipped& skipped) {
    if (!skipped.what.empty()) tally.add_skipped(skipped.what);
    if (skipped.note) tally.notes.add(*skipped.note, item.path, item.within_at);
  };
  std::visit(Overloaded{record_skipped,
                        [&](const ImageStats& image) { tally.add_image(item.path, item.within_at, image, options); },
                        [&](Unsampled image) { tally.sample.pass_over(image.hash, options.sample); },
                        [&](const Rejected& why) {
                          tally.add_problem({item.path, why.kind, why.message});
                        },
                        [](const AmbiguousInput& question) { throw Error(Failure::data, question.message); },
                        [](const std::exception_ptr& error) { std::rethrow_exception(error); },
                        [&](const std::unique_ptr<Tally>& inside) { tally.merge(*inside); }},
             outcome);
}

}  // namespace pixstat
