#include "core/dataset/item.hpp"

#include "core/formats/registry.hpp"

namespace pixstat::inline dataset {

StoredFile* Item::file() const {
  const auto* const stored = std::get_if<std::unique_ptr<StoredFile>>(&content);
  return stored != nullptr ? stored->get() : nullptr;
}

void Item::set_file(std::unique_ptr<StoredFile> stored) {
  content = std::move(stored);
  if (is_image_name(path)) {
    claim = Claim::image;
  } else if (is_container_name(path)) {
    claim = Claim::container;
  }
}

size_t Item::held_bytes() const {
  if (const auto* const unit = std::get_if<std::unique_ptr<Unit>>(&content)) return (*unit)->held_bytes();
  return file() != nullptr ? file()->held_bytes() : 0;
}

}  // namespace pixstat::inline dataset
