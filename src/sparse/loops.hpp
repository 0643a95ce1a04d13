#pragma once

#include <algorithm>

#include "exec/loops.hpp"
#include "exec/search.hpp"
#include "exec/shares.hpp"
#include "types.hpp"

/// The loops of the execution layer, and their grain for sparse matrices.
namespace facet::sparse::detail {

using facet::detail::bisect;
using facet::detail::by_kind;
using facet::detail::Chunks;
using facet::detail::concurrency;
using facet::detail::fence;
using facet::detail::for_each;
using facet::detail::for_each_on_gpu;
using facet::detail::for_each_part;
using facet::detail::for_each_stretch;
using facet::detail::gallop;
using facet::detail::Gpu;
using facet::detail::is_host;
using facet::detail::Share;
using facet::detail::share_of;
using facet::detail::workers_for;

/// So many entries repay waking a host thread. They are few, since an entry is reached through an
/// index, and its type is often known only at run time.
inline constexpr int64_t grain = 1024;

/// The grain of a loop whose items each take as long as so many entries.
inline int64_t grain_for(int64_t entries) {
  return std::max<int64_t>(grain / std::max<int64_t>(entries, 1), 1);
}

}  // namespace facet::sparse::detail
