#include <facet/exec/dispatch.hpp>

#include <facet/exec/float_mode.hpp>

#include <exception>
#include <mutex>
#include <optional>
#include <variant>

#include "exec/backend/openmp.hpp"

namespace facet::detail {
namespace {

/// No exception may leave a kernel, so this keeps that of the first part.
class GuardedParts {
 public:
  GuardedParts(const std::function<void(std::int64_t)>& body, FloatMode mode)
      : body_(body), mode_(mode) {}

  void run(std::int64_t part) {
    try {
      std::optional<DefaultFloatMode> standard;
      if (mode_ == FloatMode::standard) standard.emplace();
      body_(part);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (failure_ && failed_part_ < part) return;
      failure_ = std::current_exception();
      failed_part_ = part;
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const std::function<void(std::int64_t)>& body_;
  FloatMode mode_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::int64_t failed_part_ = 0;
};

template <class Schedule, class Exec>
void dispatch(const Exec& exec, const char* label, std::int64_t parts, GuardedParts& guarded) {
  // Waking the other threads would take longer than a kernel of one part. Tools still see it.
  if (is_synchronous<Exec> && (parts == 1 || !can_fork_threads<Exec>())) {
    const KernelReport report(exec, label);
    for (std::int64_t part = 0; part < parts; ++part) guarded.run(part);
    return;
  }
  using Policy =
      Kokkos::RangePolicy<Exec, Kokkos::Schedule<Schedule>, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(kernel_label(label), Policy(exec, 0, parts).set_chunk_size(1),
                       [&guarded](std::int64_t part) { guarded.run(part); });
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
  GuardedParts guarded(body, mode);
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
  guarded.rethrow();
}

}  // namespace facet::detail
