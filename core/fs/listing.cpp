#include "core/fs/listing.hpp"

#include <algorithm>
#include <cstring>

namespace pixstat::inline fs {

void Listing::add(std::string_view name, FileType type, FileMaker maker) {
  if (maker) {
    makers_.resize(size());
    makers_.push_back(std::move(maker));
  }
  const size_t start = text_.size() + 1;
  text_.append(std::array{static_cast<uint8_t>(type)});
  text_.append(as_bytes(name));
  text_.append(std::array<uint8_t, 1>{});
  starts_.push_back(start);
}

void Listing::sort() {
  std::sort(starts_.begin(), starts_.end(), [this](size_t a, size_t b) { return std::strcmp(at(a), at(b)) < 0; });
}

std::string_view Listing::name(size_t index) const {
  const std::string_view name = at(starts_[index]);
  return name.substr(0, name.size() - (name.ends_with('/') ? 1 : 0));
}

std::unique_ptr<StoredFile> Listing::file(size_t index) const {
  return index < makers_.size() && makers_[index] ? makers_[index]() : nullptr;
}

size_t Listing::lower_bound(std::string_view name) const {
  const auto text = [this](size_t start) { return std::string_view(at(start)); };
  return static_cast<size_t>(std::ranges::lower_bound(starts_, name, {}, text) - starts_.begin());
}

std::optional<size_t> Listing::find(std::string_view name) const {
  size_t index = lower_bound(name);
  if (index == size() || !this->name(index).starts_with(name)) return std::nullopt;
  if (this->name(index) != name) index = lower_bound(std::string(name) + '/');
  return index < size() && this->name(index) == name ? std::optional(index) : std::nullopt;
}

bool Listing::covers(std::string_view name) const {
  if (size() == 0 || !is_in_order) return is_whole();
  // Stores differ in where a folder comes among the names that begin like it, so its slash counts only at the start.
  return (is_first || name >= at(starts_.front())) && (is_last || name <= this->name(size() - 1));
}

}  // namespace pixstat::inline fs
