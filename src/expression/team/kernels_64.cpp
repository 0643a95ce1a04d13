#include "launch.hpp"

namespace facet::detail {

template void launch_tiles<std::uint64_t>(const Gpu&, const Bytecode&, const Reducer*,
                                          PartialResult*, std::int64_t);

}  // namespace facet::detail
