#pragma once

#include "core/dataset/lists/finder.hpp"
#include "core/fs/location.hpp"

namespace pixstat::inline dataset {

/// What the feeds of one list have in common. The references must outlive them.
struct ListContext {
  /// The folder that paths in the document start at.
  Source base;
  const Storage& storage;
  const Selection& selection;
  /// Null, or the sum of the listed paths' hashes.
  Fingerprint* paths = nullptr;
  /// The source, if it is a stream or a container in `base`. Globs and groups then see only the paths within it.
  std::optional<Source> container;
  /// As --list-column gives it.
  std::string column;
  /// What the items' addresses begin with.
  UnitId top;
  Permit permit;
  /// The list's folder, if that lies below `base`.
  std::string own_folder;
  /// As in ScanRequest.
  OnAddress on_address;
};

/// The item of the file or store at `path` from `base`. If nothing is there, opening it fails.
Item item_at(const Source& base, const std::string& path, UnitId id, const Storage& storage, bool may_be_a_store);

/// Turns the entries of a list into items. A subclass reads the entries.
class ListedFeed : public Feed {
 public:
  std::optional<Item> next() final;

 protected:
  /// `starts` are as in Finder.
  ListedFeed(const ListContext& context, const std::vector<std::string>& starts);

  /// Hands the next entry to one of the functions below, or skips it. False at the end.
  virtual bool read_entry() = 0;

  /// What the list says of the entries that are added from now on. May be null.
  void describe_next(std::shared_ptr<const UnitFacts> facts) { context_.top.facts = std::move(facts); }
  void add(Match match);
  /// Does not look whether it exists: the workers open files side by side.
  void add_file(const std::string& path);
  void add_missing(const std::string& name);
  /// Leaves it out, and reports it.
  void add_problem(const std::string& path, std::string message);
  void add_all(std::unique_ptr<Feed> feed) { inner_ = std::move(feed); }
  /// A note on the list itself, which comes last.
  void add_remark(std::string_view name, Skipped remark) { remark_ = {UnitId{std::string(name)}, std::move(remark)}; }

  Finder& finder() { return finder_; }
  const ListContext& context() const { return context_; }
  /// The path within the source, as globs, groups, masks and shards see it, however the list spells it.
  std::string path_within(const std::string& path);

 private:
  /// For a path that is allowed.
  void add_allowed_file(const std::string& path);
  std::string listed(const std::string& path);
  std::optional<UnitId> id_if_wanted(const std::string& path);
  void add_member(const std::string& container, const std::string& path);
  Item next_container();

  ListContext context_;
  bool is_of_stream_;
  Finder finder_;
  AddressLabels labels_;
  /// How the last path that led into the base from outside named it.
  std::string base_spelling_;
  std::optional<Item> item_;
  std::optional<Item> remark_;
  std::unique_ptr<Feed> inner_;
  bool has_ended_ = false;
  /// By their containers, which are read once each, after the last entry.
  std::map<std::string, Members> members_;
};

}  // namespace pixstat::inline dataset
