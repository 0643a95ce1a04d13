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
using facet::detail::for_each_share;
using facet::detail::gallop;
using facet::detail::Gpu;
using facet::detail::is_host;
using facet::detail::Share;
using facet::detail::share_of;

/// The number of entries that repay waking a host thread. It is low because entries are slow: each
/// is reached through an index, and its type is often known only at run time.
inline constexpr int64_t grain = 1024;

/// The grain of a loop in which each item takes as long as `entries` entries.
inline int64_t grain_for(int64_t entries) {
  return std::max<int64_t>(grain / std::max<int64_t>(entries, 1), 1);
}

template <class Body>
void for_each_chunk(const Instance& instance, const char* label, Chunks chunks, const Body& body) {
  for_each(instance, label, chunks.count, body, grain_for(chunks.length));
}

}  // namespace facet::sparse::detail
