#pragma once

#include <facet/device/backend/spaces.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <functional>
#include <string>

namespace facet::detail {

/// Whether the instance's kernels are ordinary host code.
bool is_host(const Instance& instance);

int concurrency(const Instance& instance);

/// Waits for the work on this instance alone.
void fence(const Instance& instance, const std::string& label = "facet::wait");

/// A kernel's label as Kokkos takes it. Only a tool reads the label, so without one it is empty: a
/// long label takes memory, and that could fail between two kernels of one call.
inline std::string kernel_label(const char* label) {
  return Kokkos::Tools::profileLibraryLoaded() ? label : "";
}

/// Shows work to Kokkos Tools as a kernel on an instance, where Kokkos does not launch it.
class KernelReport {
 public:
  template <ExecutionSpace Exec>
  KernelReport(const Exec& exec, const char* label) {
    Kokkos::Tools::beginParallelFor(kernel_label(label),
                                    Kokkos::Tools::Experimental::device_id(exec), &kernel_);
  }
  KernelReport(const KernelReport&) = delete;
  KernelReport& operator=(const KernelReport&) = delete;
  ~KernelReport() { Kokkos::Tools::endParallelFor(kernel_); }

 private:
  std::uint64_t kernel_ = 0;
};

/// The floating-point mode of a host kernel. Facet's own code runs in the default mode, and a
/// user's code in the mode that the thread has.
enum class FloatMode : std::uint8_t { standard, unchanged };

/// Runs `body(part)` for each part as one kernel on a host instance, and waits for it. Up to one
/// part per thread, each part always gets the same thread; further parts go to whichever is free.
/// Inside an OpenMP region that allows no nested one, the calling thread runs all parts in turn.
/// If bodies throw, so does this, with the exception of the first such part.
///
/// Every loop on the host comes through here, and so is compiled once for all host spaces.
void for_each_part(const Instance& host, const char* label, std::int64_t parts,
                   const std::function<void(std::int64_t)>& body,
                   FloatMode mode = FloatMode::standard);

}  // namespace facet::detail
