// A program written against the headers of release 0.1. It must keep compiling and running, so never adapt it.
#include <core/document/compare.hpp>
#include <core/document/document.hpp>
#include <core/document/merge.hpp>
#include <core/export/targets.hpp>
#include <core/scan/scan.hpp>

#include <iostream>

int main(int /*argc*/, char** argv) try {
  const std::string folder = argv[1];
  pixstat::Merger merger;
  pixstat::Progress progress;
  for (uint64_t index = 0; index < 2; ++index) {
    pixstat::ScanRequest request{.sources = {{folder, folder}}, .options = {.color = pixstat::ColorMode::rgb}};
    request.options.shard = pixstat::Shard{index, 2};
    request.fence = pixstat::Fence();
    pixstat::check_sources(request);
    merger.add(pixstat::read_document(pixstat::write_document(pixstat::scan(request, {}, &progress)), "a shard"),
               "a shard");
  }
  const pixstat::Document whole = merger.finish(false);
  const pixstat::Comparison comparison = pixstat::compare(whole, whole);
  std::cout << whole.used << ' ' << progress.images << ' ' << whole.used_by_kind.begin()->first.text() << ' '
            << pixstat::name_of(whole.dtype) << ' ' << comparison.rows.at(0).shift.value() << '\n'
            << pixstat::export_to(pixstat::target_named("torchvision"), pixstat::normalization_of(whole)).body;
  return 0;
} catch (const pixstat::Error& error) {
  std::cout << error.what() << '\n';
  return error.failure() == pixstat::Failure::not_found ? 3 : 1;
}
