#pragma once

#include <facet/device/backend/spaces.hpp>

#include <cstdint>
#include <memory>

// The events of a back end that has its own. Each call throws `Error` if the device has failed.
namespace facet::detail {

/// The end of some work on an instance, and maybe its start.
struct Marks;

/// Marks the start of work. Null if the instance has no events.
std::shared_ptr<Marks> mark_start(const Instance& instance);

void mark_end(Marks& marks);

/// Marks the end of all work so far. Null if the instance has no events.
std::shared_ptr<Marks> mark(const Instance& instance);

bool has_passed(const Marks& marks);
void wait_for(const Marks& marks);

/// From the start to the end, which has passed.
double seconds_of(const Marks& marks);

/// Whether the marks are in the instance's own queue, and so come before its later work.
bool is_on(const Marks& marks, const Instance& instance);

bool share_queue(const Marks& left, const Marks& right);

/// Makes the instance's later work wait for the end. Only an instance with no events blocks.
void enqueue_wait(const Instance& instance, const Marks& marks);

/// DLPack's numbers for the memory spaces of the GPU back end; 0 for one that it has none for.
struct DlpackCodes {
  std::int32_t own = 0, shared = 0, pinned = 0;
};

DlpackCodes dlpack_codes();

}  // namespace facet::detail
