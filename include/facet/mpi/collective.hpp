#pragma once

#include <facet/core/error.hpp>

#include <mpi.h>

#include <functional>

// Every function of Facet::mpi that takes a communicator is collective over it. What goes wrong on
// one rank is thrown on all, with one type and message, and changes nothing.
namespace facet::mpi {

/// MPI is not running, the communicator is unusable, or an MPI call returned an error (which needs
/// `MPI_ERRORS_RETURN`). Unlike other errors, it is thrown only on the rank where it occurs.
class CommunicationError : public Error {
 public:
  using Error::Error;
};

/// Ranks that were given different axes, weights, roots or forms of a call.
class MismatchError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// A reduction that could count samples twice, as when several ranks bring one total.
class AlreadyReducedError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// Calls `body`. If that throws on some ranks, all ranks throw the error of the lowest of them. An
/// error of Facet's core or of this header keeps its type, and any other becomes an `Error`. It
/// takes one small message.
void collectively(MPI_Comm communicator, const std::function<void()>& body);

}  // namespace facet::mpi
