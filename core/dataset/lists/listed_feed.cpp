#include "core/dataset/lists/listed_feed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/base/fingerprint.hpp"
#include "core/base/text.hpp"
#include "core/formats/registry.hpp"
#include "core/fs/s3_object.hpp"

namespace pixstat::inline dataset {

ListedFeed::ListedFeed(const ListContext& context, const std::vector<std::string>& starts)
    : context_(context), finder_(context.base, starts, context.storage) {}

std::optional<Item> ListedFeed::next() {
  for (;;) {
    if (auto item = inner_ ? inner_->next() : std::nullopt) return item;
    inner_.reset();
    has_ended_ = has_ended_ || !read_entry();
    if (has_ended_) return next_container();
    if (item_) return std::exchange(item_, std::nullopt);
  }
}

void ListedFeed::add(Match match) {
  const std::string first = match.paths.front();
  if (match.paths.size() > 1) {
    std::erase_if(match.paths, [&](const std::string& path) { return !context_.selection.wants(path_within(path)); });
  }
  const std::string& path = match ? match.paths.front() : first;
  if (match.paths.size() > 1) {
    add_problem(path, fmt::format("its name in the list fits {}; write the whole name, or choose with --exclude",
                                  list_of(match.paths, 4)));
  } else if (match.is_folder) {
    Source folder = place_in(context_.base, path);
    if (is_s3(folder.location)) folder.location = normal_s3_location(folder.location);
    add_all(walk(folder, listed(path), 0, context_.storage, context_.selection));
  } else {
    add_file(path);
  }
}

std::optional<Item> ListedFeed::next_container() {
  if (members_.empty()) return std::nullopt;
  auto named = members_.extract(members_.begin());
  const Source place = place_in(context_.base, named.key());
  context_.storage.roots.check(place.location, place.label);
  Item item{path_within(named.key())};
  if (context_.is_of_container) item.within_at = item.path.size() + 1;
  item.set_file(context_.storage.file_at(place));
  item.members = std::make_unique<std::set<std::string>>(std::move(named.mapped()));
  return item;
}

void ListedFeed::add_member(const std::string& container, const std::string& path) {
  const std::string member = listed(path);
  const std::string holder = path_within(container);
  const Selection& selection = context_.selection;
  const bool is_wanted = selection.filter.takes(context_.is_of_container ? member.substr(holder.size() + 1) : member);
  if (is_wanted && selection.owns_piece(member, 0)) members_[container].insert(member);
}

void ListedFeed::add_file(const std::string& path) {
  if (const std::string container = finder_.container_in(path); !container.empty()) return add_member(container, path);
  if (!begin_item(path)) return;
  const Source place = place_in(context_.base, path);
  item_->set_file(context_.storage.file_at({is_container_name(path) ? place.label : item_->path, place.location}));
}

void ListedFeed::add_missing(const std::string& name) {
  const std::string path = finder_.likely_path(name);
  std::string cause = finder_.why_missing(path);
  if (cause.empty()) {
    add_file(path);  // Opening it will say why not.
  } else {
    add_problem(path, std::move(cause));
  }
}

void ListedFeed::add_problem(const std::string& path, std::string message) {
  if (!begin_item(path)) return;
  // A container may hold any number of images.
  if (is_container_name(path)) throw Error(Failure::data, printable(fmt::format("cannot read {}: {}", path, message)));
  item_->content = Rejected{ProblemKind::unreadable, std::move(message)};
}

/// False if this scan does not take it.
bool ListedFeed::begin_item(const std::string& path) {
  Item item{listed(path)};
  if (!context_.selection.wants(item.within()) || !context_.selection.owns(item.path)) return false;
  if (context_.storage.roots.is_set()) {
    const Source place = place_in(context_.base, path);
    context_.storage.roots.check(place.location, place.label);
  }
  item.claim = Claim::image;  // Whatever it is called.
  item_ = std::move(item);
  return true;
}

std::string ListedFeed::listed(const std::string& path) {
  std::string within = path_within(path);
  if (context_.paths != nullptr) *context_.paths += Fingerprint::of(as_bytes(within));
  return within;
}

std::string ListedFeed::path_within(const std::string& path) {
  if (is_s3(path)) {
    const std::string base = canonical_location(context_.base.location) + '/';
    return is_s3(base) && path.starts_with(base) ? normal_path(path.substr(base.size())) : path;
  }
  std::string normal = normal_path(path);
  if (normal == ".") return "";
  if (!normal.starts_with('/') && !normal.starts_with("../")) return normal;
  for (std::string_view start = normal; base_spelling_.empty() || !is_within(normal, base_spelling_);
       start = folder_of(start)) {
    if (start.empty()) return normal;
    std::error_code missing;
    if (std::filesystem::equivalent(place_in(context_.base, std::string(start)).location, context_.base.location,
                                    missing))
      base_spelling_ = start;
  }
  return normal.substr(std::min(normal.find_first_not_of('/', base_spelling_.size()), normal.size()));
}

}  // namespace pixstat::inline dataset
