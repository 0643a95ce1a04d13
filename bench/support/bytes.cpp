#include <facet/exec/backend/intrinsics.hpp>

#include "support/bench.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <variant>

namespace facet::bench {
namespace {

struct alignas(16) Chunk {
  std::uint64_t low, high;
};

/// Reads or writes chunks: a contiguous share on a host thread, every `threads`th on a GPU's.
template <bool Host>
struct Move {
  Chunk* chunks;
  std::int64_t size, threads;
  bool write;
  std::uint64_t* sink;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    const std::int64_t step = Host ? 1 : threads;
    const std::int64_t end = Host ? size * (thread + 1) / threads : size;
    std::int64_t i = Host ? size * thread / threads : thread;
    if (write) {
      for (; i < end; i += step) chunks[i] = {static_cast<std::uint64_t>(i), 1};
      return;
    }
    constexpr int width = 8;
    Chunk seen[width] = {};
    for (; i + (width - 1) * step < end; i += width * step) {
      FACET_UNROLL
      for (int j = 0; j < width; ++j) {
        const Chunk chunk = chunks[i + j * step];
        seen[j] = {seen[j].low ^ chunk.low, seen[j].high ^ chunk.high};
      }
    }
    std::uint64_t all = 0;
    for (; i < end; i += step) all ^= chunks[i].low ^ chunks[i].high;
    FACET_UNROLL
    for (int j = 0; j < width; ++j) all ^= seen[j].low ^ seen[j].high;
    if (all == 0x5eedU) *sink = all;  // The compiler cannot rule this out, so it reads.
  }
};

template <class Exec>
Job move_on(const Exec& exec, std::vector<Bytes> inputs, std::size_t written) {
  const Kokkos::View<Chunk*, Exec> output("output", written / sizeof(Chunk) + 1);
  return [=] {
    const auto move = [&](const void* data, std::size_t bytes, bool write) {
      const auto size = static_cast<std::int64_t>(bytes / sizeof(Chunk));
      if (size == 0) return;
      const std::int64_t threads = std::min<std::int64_t>(exec.concurrency(), size / 8 + 1);
      const Move<detail::runs_on_host<Exec>> kernel{static_cast<Chunk*>(const_cast<void*>(data)),
                                                    size, threads, write, &output.data()->low};
      Kokkos::parallel_for("move", Kokkos::RangePolicy<Exec>(exec, 0, threads), kernel);
    };
    for (const Bytes input : inputs) move(input.data(), input.size(), false);
    move(output.data(), written, true);
    exec.fence();
  };
}

}  // namespace

Job move_bytes(const Instance& exec, std::vector<Bytes> inputs, std::size_t written) {
  return std::visit([&](const auto& space) { return move_on(space, inputs, written); }, exec);
}

}  // namespace facet::bench
