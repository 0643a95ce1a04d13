#pragma once

#include <cstddef>
#include <functional>

#include "product.hpp"

namespace facet::sparse::detail {

/// The memory that a product needs while it runs.
struct WorkSpaceSize {
  std::size_t bytes = 0;
  std::size_t zero_bytes =
      0;  ///< The first so many are 0 before each product, which leaves them so.
};

using MultiplierWithWorkSpace = std::function<void(const Instance&, const Product&, std::byte*)>;

/// Allocates a work space on `home`, and gives each product one that no other is using. On the
/// host, a thread that finds all in use adds another. On a GPU there is just one, and products on
/// different instances take turns by events, so that the host waits for nothing.
Multiplier with_work_space(const Instance& home, WorkSpaceSize size,
                           const MultiplierWithWorkSpace& multiply);

}  // namespace facet::sparse::detail
