#pragma once

#include "core/dataset/item.hpp"

/// How --where and --group-by NAME pass from a list to its files, and what happens where nothing can apply them.
namespace pixstat::inline dataset {

/// What a list says wins over what a file in it says. Either may be null.
std::shared_ptr<const UnitFacts> joined_facts(const std::shared_ptr<const UnitFacts>& listed,
                                              const std::shared_ptr<const UnitFacts>& own);
/// Equal for two containers only if their lists say the same of them.
std::string key_of_facts(const UnitId& container);

/// The options without what the file's list has applied.
ReadOptions left_to_file(ReadOptions options, const UnitId& file);

/// Throws Error for an image to which nothing has applied a condition, or given its group.
void require_columns_for(const Item& image, const ReadOptions& options);

}  // namespace pixstat::inline dataset
