#pragma once

#include <facet/device/backend/spaces.hpp>

#include <cstdint>
#include <memory>

// The events of the GPU back end. Each function throws `Error` if the device has failed.
namespace facet::detail {

/// An event at the end of some work on a stream. A timed one also has an event at the start.
struct GpuEvent;

/// Records the start of timed work. Returns null if the instance has no events.
std::shared_ptr<GpuEvent> record_start(const Instance& instance);

void record_end(GpuEvent& event);

/// Records the end of all work that is queued so far. Returns null if the instance has no events.
std::shared_ptr<GpuEvent> record_event(const Instance& instance);

bool is_complete(const GpuEvent& event);
void synchronize(const GpuEvent& event);

/// The time from the start to the end of a complete event.
double elapsed_seconds(const GpuEvent& event);

/// Whether the event is on the instance's own stream, and so comes before its later work.
bool is_on_stream_of(const GpuEvent& event, const Instance& instance);

bool share_stream(const GpuEvent& left, const GpuEvent& right);

/// Makes the instance's later work wait for the event. This blocks only if the instance has no
/// events.
void enqueue_wait(const Instance& instance, const GpuEvent& event);

/// DLPack's numbers for the memory spaces of the GPU back end, or 0 where DLPack has none.
struct DlpackCodes {
  std::int32_t own = 0, shared = 0, pinned = 0;
};

DlpackCodes dlpack_codes();

}  // namespace facet::detail
