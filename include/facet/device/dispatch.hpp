#pragma once

#include <facet/device/backend/spaces.hpp>

#include <cstdint>
#include <functional>
#include <string>

namespace facet::detail {

/// Whether the instance's kernels are ordinary host code.
bool is_host(const Instance& instance);

int concurrency(const Instance& instance);

/// Waits for the work on this instance alone.
void fence(const Instance& instance, const std::string& label);

/// Runs `body(part)` for each part as one kernel on a host instance, and waits for it. Up to one
/// part per thread, each part always gets the same thread; further parts go to whichever is free.
/// If bodies throw, so does this, with the exception of the first such part.
///
/// A loop that comes through here is compiled once for all host spaces.
void for_each_part(const Instance& host, const char* label, std::int64_t parts,
                   const std::function<void(std::int64_t)>& body);

}  // namespace facet::detail
