#include "launch.hpp"

namespace facet::detail {

template void launch_tiles<Bits128>(const Gpu&, const Bytecode&, const Reducer*, PartialResult*,
                                    std::int64_t);

}  // namespace facet::detail
