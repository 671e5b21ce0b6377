#include "core/formats/reader.hpp"

#include <fmt/format.h>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline formats {

Skipped skipped_file(std::string_view path) {
  const std::string_view extension = extension_of(path);
  return {extension.empty() || extension.size() > 12 ? "other file" : lower_case(extension) + " file"};
}

Skipped array_beside_images(std::string_view path) {
  return {std::string(skipped_array),
          find_marker(name_in(path)).word.empty() ? std::optional(Note::array_beside_images) : std::nullopt};
}

Entry deferred_member(std::string name, MemberLoader loader) {
  return {std::move(name), MemberFile{.defer = [loader = std::move(loader)] { return loader; }}};
}

BrokenContainer damaged_member(std::string_view name, std::string_view why) {
  return BrokenContainer{fmt::format("is cut short or damaged at or after {} ({})", printable(name), why)};
}

std::unique_ptr<Reader> only(Entry entry) {
  struct OneEntry final : Reader {
    explicit OneEntry(Entry given) : remaining(std::move(given)) {}
    std::optional<Entry> next() override { return std::exchange(remaining, std::nullopt); }

    std::optional<Entry> remaining;
  };
  return std::make_unique<OneEntry>(std::move(entry));
}

}  // namespace pixstat::inline formats
