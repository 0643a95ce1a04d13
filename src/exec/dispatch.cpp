#include <facet/exec/dispatch.hpp>

#include <facet/exec/float_mode.hpp>

#include <exception>
#include <mutex>
#include <optional>
#include <variant>

#include "exec/backend/openmp.hpp"

namespace facet::detail {
namespace {

template <class Schedule, class Exec, class Body>
void dispatch(const Exec& exec, const char* label, std::int64_t parts, const Body& body) {
  // Waking the other threads would take longer than a kernel of one part. Tools still see it.
  if (is_synchronous<Exec> && (parts == 1 || !can_fork_threads<Exec>())) {
    const KernelReport report(exec, label);
    for (std::int64_t part = 0; part < parts; ++part) body(part);
    return;
  }
  using Policy =
      Kokkos::RangePolicy<Exec, Kokkos::Schedule<Schedule>, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(kernel_label(label), Policy(exec, 0, parts).set_chunk_size(1), body);
  if constexpr (!is_synchronous<Exec>) exec.fence(kernel_label(label));
}

}  // namespace

bool is_host(const Instance& instance) {
  return std::visit([]<class Exec>(const Exec&) { return runs_on_host<Exec>; }, instance);
}

int concurrency(const Instance& instance) {
  return std::visit([](const auto& space) { return space.concurrency(); }, instance);
}

void fence(const Instance& instance, const std::string& label) {
  std::visit([&](const auto& exec) { exec.fence(label); }, instance);
}

void for_each_part(const Instance& host, const char* label, std::int64_t parts,
                   const std::function<void(std::int64_t)>& body, FloatMode mode) {
  // No exception may leave a kernel, so that of the first failed part waits here.
  std::mutex mutex;
  std::exception_ptr failure;
  std::int64_t failed_part = parts;
  const auto guarded = [&](std::int64_t part) {
    try {
      std::optional<DefaultFloatMode> standard;
      if (mode == FloatMode::standard) standard.emplace();
      body(part);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (failed_part < part) return;
      failure = std::current_exception();
      failed_part = part;
    }
  };
  std::visit(
      [&]<class Exec>(const Exec& exec) {
        if constexpr (runs_on_host<Exec>) {
          if (parts <= exec.concurrency()) {
            dispatch<Kokkos::Static>(exec, label, parts, guarded);
          } else {
            dispatch<Kokkos::Dynamic>(exec, label, parts, guarded);
          }
        }
      },
      host);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace facet::detail
