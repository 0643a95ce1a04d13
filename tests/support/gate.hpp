#pragma once

#include <facet/device/backend/traits.hpp>

#include <Kokkos_Core.hpp>
#include <chrono>
#include <thread>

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
      watchdog_ = std::jthread([this](const std::stop_token& stop) {
        for (int ticks = 0; ticks < 10'000 && !stop.stop_requested(); ++ticks) {
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        Kokkos::atomic_store(flag_.data(), 1);
      });
    }
  }

  void open() { watchdog_ = {}; }

  struct Spin {
    const volatile int* flag;

    KOKKOS_FUNCTION void operator()(int /*thread*/) const {
      while (*flag == 0) {
      }
    }
  };

 private:
  Exec exec_;
  Kokkos::View<int, std::conditional_t<holds, detail::PinnedSpace, Kokkos::HostSpace>> flag_{
      "flag"};
  std::jthread watchdog_;  ///< Sets the flag when it is stopped, or when the time is up.
};

}  // namespace facet::test
