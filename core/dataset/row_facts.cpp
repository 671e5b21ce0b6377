#include "core/dataset/row_facts.hpp"

#include <fmt/format.h>

#include "core/base/advice.hpp"
#include "core/base/packing.hpp"
#include "core/base/text.hpp"
#include "core/base/unit_facts.hpp"
#include "core/conventions/conditions.hpp"

namespace pixstat::inline dataset {
namespace {

const ListColumns* list_columns_of(const UnitId& id) {
  return id.facts ? id.facts->list.get() : nullptr;
}

bool is_applied_by_list(const std::string& condition, const UnitId& id) {
  const ListColumns* const list = list_columns_of(id);
  return list != nullptr && std::ranges::count(list->applied, condition) > 0;
}

Error lacks_column(const Item& image, std::string_view option, std::string_view name) {
  if (const ListColumns* const list = list_columns_of(image.id)) {
    return {
        Failure::data,
        printable(fmt::format("the list has no column '{}' for the option {}; it has {}", name, option, list->names)),
        {without_option(option)}};
  }
  return {Failure::data,
          printable(fmt::format(
              "the option {} needs the column '{}' of a table or a list, and {} is in no table; give a CSV, JSON "
              "Lines or Parquet file with the option list, or leave such files out with the option exclude",
              option, name, image.id.file())),
          {without_option(option)}};
}

}  // namespace

std::shared_ptr<const UnitFacts> joined_facts(const std::shared_ptr<const UnitFacts>& listed,
                                              const std::shared_ptr<const UnitFacts>& own) {
  if (!listed || !own) return listed ? listed : own;
  auto facts = std::make_shared<UnitFacts>(*own);
  facts->list = listed->list;
  if (!listed->group.empty()) facts->group = listed->group;
  if (!listed->split.empty()) {
    facts->split = listed->split;
    facts->is_split_listed = listed->is_split_listed;
    facts->is_split_named = listed->is_split_named;
  }
  return facts;
}

std::string key_of_facts(const UnitId& container) {
  if (!container.facts) return "";
  const UnitFacts& facts = *container.facts;
  return packed(facts.split, facts.is_split_named, facts.group,
                facts.list ? facts.list->applied : ListColumns().applied);
}

ReadOptions left_to_file(ReadOptions options, const UnitId& file) {
  std::erase_if(options.where, [&](const std::string& condition) { return is_applied_by_list(condition, file); });
  if (const ListColumns* const list = list_columns_of(file); list != nullptr && list->has_groups)
    options.group_column.clear();
  return options;
}

void require_columns_for(const Item& image, const ReadOptions& options) {
  for (const std::string& condition : options.where) {
    if (!image.meets_conditions && !is_applied_by_list(condition, image.id))
      throw lacks_column(image, "where", Condition(condition).name());
  }
  if (!options.group_column.empty() && (!image.id.facts || image.id.facts->group.empty()))
    throw lacks_column(image, "group_by", options.group_column);
}

}  // namespace pixstat::inline dataset
