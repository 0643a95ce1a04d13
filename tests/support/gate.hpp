#pragma once

#include <facet/device/backend/traits.hpp>

#include <Kokkos_Core.hpp>

namespace facet::test {

/// Holds up all later work on a GPU's instance until it is opened. It gives way after some seconds,
/// so that a host which waits for it fails a test and does not hang. It does nothing on the host.
template <class Exec>
class Gate {
 public:
  static constexpr bool holds = detail::has_events<Exec> && !detail::runs_on_host<Exec>;

  explicit Gate(const Exec& exec) : exec_(exec) {}
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    open();
    exec_.fence();
  }

  void close() {
    if constexpr (holds) {
      flag_() = 0;
      Kokkos::parallel_for("gate", Kokkos::RangePolicy<Exec>(exec_, 0, 1), Spin{flag_.data()});
    }
  }

  void open() { flag_() = 1; }

  struct Spin {
    const volatile int* flag;

    KOKKOS_FUNCTION void operator()(int /*thread*/) const {
      for (int tries = 0; tries < 2'000'000 && *flag == 0;) ++tries;
    }
  };

 private:
  Exec exec_;
  Kokkos::View<int, std::conditional_t<holds, detail::PinnedSpace, Kokkos::HostSpace>> flag_{
      "flag"};
};

}  // namespace facet::test
