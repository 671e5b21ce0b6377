#include "core/dataset/lists/listed_feed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/base/fingerprint.hpp"
#include "core/base/text.hpp"
#include "core/base/unit_facts.hpp"
#include "core/conventions/companions.hpp"
#include "core/dataset/lists/excluded_paths.hpp"
#include "core/dataset/walker.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline dataset {

Item item_at(const Source& base, const std::string& path, UnitId id, const Storage& storage, bool may_be_a_store) {
  const Source place = place_in(base, path);
  storage.roots.check(place.location, place.label);
  const auto tree = storage.tree_of(place);
  if (may_be_a_store && storage.type_at(place) == FileType::folder) {
    auto folder = std::make_shared<Folder>(Folder{tree, {place.label, normal_location(place.location)}});
    if (const Format* const format = format_of_folder(*folder))
      return {std::move(id), FolderContainer{format}, Claim::container, std::move(folder)};
  }
  Item item = Item::of_file(std::move(id), tree->file(place));
  if (item.claim == Claim::container || may_have_companions(place.location))
    item.folder = std::make_shared<Folder>(Folder{tree, folder_holding(place)});
  return item;
}

ListedFeed::ListedFeed(const ListContext& context, const std::vector<std::string>& starts)
    : context_(context),
      is_of_stream_(context.container && is_stream(*context.container)),
      finder_(context.base, starts, context.storage) {
  if (is_of_stream_) finder_.make_blind();
  finder_.keep_to(context.permit);
  if (context.container && !is_of_stream_) finder_.add_container(plain_name(*context.container));
}

std::optional<Item> ListedFeed::next() {
  for (;;) {
    if (auto item = inner_ ? inner_->next() : std::nullopt) return item;
    inner_.reset();
    has_ended_ = has_ended_ || !read_entry();
    if (has_ended_) return members_.empty() ? std::exchange(remark_, std::nullopt) : next_container();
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
    add_problem(path,
                fmt::format("its name in the list fits {}; write the whole name, or choose with the option exclude",
                            list_of(match.paths, 4)));
  } else if (match.is_folder) {
    Source folder = place_in(context_.base, path);
    folder.location = normal_location(folder.location);
    const auto tree = context_.storage.tree_of(folder);
    if (!tree->can_list()) type_of_source(tree, folder);
    add_all(walk(*tree, folder, context_.top.file_in(listed(path)), context_.selection));
  } else {
    add_file(path);
  }
}

Item ListedFeed::next_container() {
  auto named = members_.extract(members_.begin());
  const std::string path = is_of_stream_ ? named.key() : path_within(named.key());
  Item item = is_of_stream_ ? item_of_source(*context_.container, path, 0, context_.storage)
                            : item_at(context_.base, named.key(),
                                      context_.container ? UnitId::of_source(path, 0) : context_.top.file_in(path),
                                      context_.storage, true);
  item.claim = Claim::container;
  // Each member has its own split and group.
  const auto& facts = context_.top.facts;
  item.id.facts = facts && facts->list ? std::make_shared<UnitFacts>(UnitFacts{.list = facts->list}) : nullptr;
  item.part.members = std::make_shared<Members>(std::move(named.mapped()));
  return item;
}

void ListedFeed::add_member(const std::string& container, const std::string& path) {
  const std::string member = listed(path);
  const size_t hidden = context_.container && !container.empty() ? path_within(container).size() + 1 : 0;
  if (context_.selection.takes(std::string_view(member).substr(std::min(hidden, member.size()))))
    members_[container].emplace(normal_path(context_.top.file_in(member).path), context_.top.facts);
}

void ListedFeed::add_file(const std::string& path) {
  context_.permit.check(path);
  if (!is_web(path)) return add_allowed_file(path);
  // Below the base, it gets the base's password and query.
  if (shown_address(path) == path) return add_allowed_file(context_.permit.below_base(path).value_or(path));
  const std::string within = path_within(path);
  if (context_.on_address) context_.on_address(within, path);
  // No later step sees the query, which may be all that tells the file from another.
  if (context_.selection.excluded == nullptr || !context_.selection.excluded->has_address(path)) add_allowed_file(path);
}

void ListedFeed::add_allowed_file(const std::string& path) {
  if (is_of_stream_) return add_member(context_.container->pipe ? context_.container->location : "", path);
  if (const std::string container = finder_.container_in(path); !container.empty()) return add_member(container, path);
  std::optional<UnitId> id = id_if_wanted(path);
  if (!id) return;
  item_ = item_at(context_.base, path, std::move(*id), context_.storage, false);
  if (item_->claim == Claim::nothing && !has_shared_name(item_->id.path, context_.selection.reading))
    item_->claim = Claim::image;  // Whatever it is called.
}

void ListedFeed::add_missing(const std::string& name) {
  const std::string path = finder_.likely_path(name);
  context_.permit.check(path);
  std::string cause = finder_.why_missing(path);
  if (cause.empty()) {
    add_file(path);  // Opening it will say why not.
  } else {
    add_problem(path, std::move(cause));
  }
}

void ListedFeed::add_problem(const std::string& path, std::string message) {
  std::optional<UnitId> id = id_if_wanted(path);
  if (!id) return;
  const Source place = place_in(context_.base, path);
  context_.storage.roots.check(place.location, place.label);
  // A container may hold any number of images.
  if (is_container_name(path))
    throw Error(Failure::data, printable(fmt::format("cannot read {}: {}", shown_address(path), message)));
  item_ = {std::move(*id), Failed{ProblemKind::unreadable, std::move(message)}, Claim::image};
}

std::optional<UnitId> ListedFeed::id_if_wanted(const std::string& path) {
  const std::string within = listed(path);
  return context_.selection.wants(within) ? std::optional(context_.top.file_in(within)) : std::nullopt;
}

std::string ListedFeed::listed(const std::string& path) {
  std::string within = path_within(path);
  if (context_.paths != nullptr) *context_.paths += Fingerprint::of(as_bytes(within));
  return within;
}

std::string ListedFeed::path_within(const std::string& path) {
  if (is_address(path)) {
    const std::string label = labels_.of(path);
    return context_.permit.below_base(label).value_or(label);
  }
  std::string normal = normal_path(without_secrets(path));  // A row that names no file may have an address in it.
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
