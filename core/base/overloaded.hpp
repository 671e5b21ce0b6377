#pragma once

namespace pixstat::inline base {

/// One visitor of a variant, from a function for each case.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace pixstat::inline base
