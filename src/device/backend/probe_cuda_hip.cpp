#include <facet/device/backend/gpu_runtime.hpp>

#ifdef FACET_GPU

#include <facet/core/message.hpp>
#include <facet/device/backend/traits.hpp>

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <string_view>

#include "core/text.hpp"
#include "probe.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda.h>
#endif

namespace facet::detail {
namespace {

using gpu::succeeded;

/// Makes a GPU the thread's current one while it lives.
class CurrentGpu {
 public:
  explicit CurrentGpu(int ordinal)
      : is_set_(succeeded(FACET_GPU(GetDevice)(&previous_)) &&
                succeeded(FACET_GPU(SetDevice)(ordinal))) {}
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu() {
    if (is_set_) succeeded(FACET_GPU(SetDevice)(previous_));
  }

  explicit operator bool() const { return is_set_; }

 private:
  int previous_ = 0;
  bool is_set_;
};

/// What `TeamPolicy::scratch_size_max` will say, once Kokkos has started.
std::uint64_t scratch_of(const gpu::Properties& properties) {
  constexpr std::size_t for_reductions = (1024 + 2) * sizeof(double) + sizeof(std::int64_t);
#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION >= 50200
  constexpr std::size_t margin = 16 << 10;
  return properties.sharedMemPerBlockOptin - properties.reservedSharedMemPerBlock - margin -
         for_reductions;
#else
  return properties.sharedMemPerBlock - for_reductions;
#endif
}

/// Why the kernels of this build cannot run on a GPU; empty if they can.
std::string obstacle_of([[maybe_unused]] int ordinal, const gpu::Properties& properties) {
#ifdef KOKKOS_ENABLE_CUDA
  constexpr int built_for = KOKKOS_IMPL_ARCH_NVIDIA_GPU;
  if (properties.major * 10 + properties.minor < built_for) {
    return message("has compute capability ", properties.major, ".", properties.minor,
                   ", and Kokkos was built for ", built_for / 10, ".", built_for % 10);
  }
  int mode = cudaComputeModeDefault;
  succeeded(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, ordinal));
  return mode == cudaComputeModeProhibited ? "is in the compute mode 'prohibited'" : "";
#else
  // A name such as "gfx90a:sramecc+:xnack-". AMD does not promise that it starts in this way.
  const std::string_view name = properties.gcnArchName;
  constexpr std::string_view built_for = "" KOKKOS_ARCH_AMD_GPU;
  if (!name.starts_with("gfx") || name.starts_with(built_for)) return "";
  return message("is a ", name.substr(0, name.find(':')), ", and Kokkos was built for ", built_for);
#endif
}

Device probe_gpu(int ordinal) {
  Device found{
      .kind = DeviceKind::gpu, .backend = lower_case(gpu::Space::name()), .ordinal = ordinal};
  gpu::Properties properties{};
  if (const gpu::Status status = FACET_GPU(GetDeviceProperties)(&properties, ordinal);
      !succeeded(status)) {
    found.obstacle = message("does not answer: ", gpu::describe(status));
    return found;
  }
  found.model = properties.name;
  found.memory = properties.totalGlobalMem;
  found.scratch = scratch_of(properties);
  found.compute_units = properties.multiProcessorCount;
  found.concurrency = properties.multiProcessorCount * properties.maxThreadsPerMultiProcessor;
  found.obstacle = obstacle_of(ordinal, properties);
  Aspects& aspects = found.aspects = static_aspects<gpu::Space>();
  aspects.set(Aspect::usm_host_allocations, properties.canMapHostMemory != 0);
  aspects.set(Aspect::usm_shared_allocations, properties.managedMemory != 0);
  aspects.set(Aspect::usm_system_allocations, properties.pageableMemoryAccess != 0);
  aspects.set(Aspect::usm_atomic_host_allocations, properties.hostNativeAtomicSupported != 0);
  aspects.set(Aspect::usm_atomic_shared_allocations, properties.concurrentManagedAccess != 0);
  return found;
}

}  // namespace

std::optional<GpuProbe> probe_gpus() {
  GpuProbe probe;
  int count = 0;
  if (const gpu::Status status = FACET_GPU(GetDeviceCount)(&count); !succeeded(status)) {
    probe.failure = gpu::describe(status);
    return probe;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) probe.gpus.push_back(probe_gpu(ordinal));
  return probe;
}

std::optional<int> ordinal_of(const Instance& instance) {
  const auto* exec = std::get_if<gpu::Space>(&instance);
  return exec != nullptr ? std::optional(gpu::ordinal_of(*exec)) : std::nullopt;
}

int kokkos_device_id() { return Kokkos::device_id(); }

std::uint64_t free_gpu_memory(int ordinal) {
  std::size_t free = 0;
  std::size_t total = 0;
#ifdef KOKKOS_ENABLE_CUDA
  // This goes through the driver, since the runtime would keep the context and its memory for good.
  CUdevice device = 0;
  CUcontext context = nullptr;
  if (cuInit(0) != CUDA_SUCCESS || cuDeviceGet(&device, ordinal) != CUDA_SUCCESS ||
      cuDevicePrimaryCtxRetain(&context, device) != CUDA_SUCCESS) {
    return 0;
  }
  if (cuCtxPushCurrent(context) == CUDA_SUCCESS) {
    cuMemGetInfo(&free, &total);
    cuCtxPopCurrent(&context);
  }
  cuDevicePrimaryCtxRelease(device);
#else
  if (const CurrentGpu current(ordinal); current) succeeded(hipMemGetInfo(&free, &total));
#endif
  return free;
}

std::optional<Instance> new_gpu_instance(int ordinal) {
  const CurrentGpu current(ordinal);
  FACET_GPU(Stream_t) stream = nullptr;
  if (!current || !succeeded(FACET_GPU(StreamCreate)(&stream))) return std::nullopt;
  try {
    return gpu::Space(stream, Kokkos::Impl::ManageStream::yes);
  } catch (const std::runtime_error&) {  // The GPU has no room for the instance's workspace.
    (void)FACET_GPU(GetLastError)();
    return std::nullopt;
  }
}

}  // namespace facet::detail

#endif
