#include "core/dataset/item.hpp"

#include "core/formats/registry.hpp"

namespace pixstat::inline dataset {

Claim claim_of(std::string_view path) {
  if (is_image_name(path)) return Claim::image;
  return is_container_name(path) ? Claim::container : Claim::nothing;
}

Item Item::of_file(UnitId id, std::unique_ptr<StoredFile> file, SharedFolder folder) {
  const Claim claim = claim_of(id.path);
  return {std::move(id), std::move(file), claim, std::move(folder)};
}

StoredFile* Item::file() const {
  const auto* const stored = std::get_if<std::unique_ptr<StoredFile>>(&content);
  return stored != nullptr ? stored->get() : nullptr;
}

const std::string& Item::label() const {
  const std::string& own = file() != nullptr ? file()->label() : folder->place.label;
  return own.empty() ? id.path : own;
}

size_t Item::held_bytes() const {
  if (const auto* const unit = std::get_if<std::unique_ptr<Unit>>(&content)) return (*unit)->held_bytes();
  return file() != nullptr ? file()->held_bytes() : 0;
}

std::unique_ptr<Feed> feed_of_one(std::optional<Item> item) {
  struct OneItem final : Feed {
    explicit OneItem(std::optional<Item> given) : remaining(std::move(given)) {}
    std::optional<Item> next() override { return std::exchange(remaining, std::nullopt); }
    std::optional<Item> remaining;
  };
  return std::make_unique<OneItem>(std::move(item));
}

}  // namespace pixstat::inline dataset
