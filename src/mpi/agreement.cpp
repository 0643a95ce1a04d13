#include "agreement.hpp"

#include <facet/array/location.hpp>
#include <facet/core/message.hpp>
#include <facet/device/error.hpp>
#include <facet/exec/float_mode.hpp>

#include <algorithm>
#include <bit>
#include <exception>
#include <new>
#include <optional>

#include "histogram/axis/axis_data.hpp"

namespace facet::mpi {
namespace detail {
namespace {

/// The types of error that other ranks can throw again. Each is listed before its bases.
template <class... Errors>
struct ErrorKinds {
  static int of(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return of(OutOfMemoryError(""));
    const std::array is{(dynamic_cast<const Errors*>(&error) != nullptr)...};
    return static_cast<int>(std::ranges::find(is, true) - is.begin());
  }

  [[noreturn]] static void raise(int kind, const std::string& text) {
    ((kind-- == 0 ? throw Errors(text) : void()), ...);
    throw Error(text);
  }
};

using Kinds =
    ErrorKinds<MismatchError, AlreadyReducedError, AxisError, NoDeviceError, UnreachableError,
               ValueError, ShapeError, TypeError, OverlapError, LimitError, OutOfMemoryError>;

struct Failure {
  int kind;
  std::string text;
};

void broadcast(const Communicator& ranks, int from, std::string& text) {
  auto length = static_cast<int>(std::min<std::size_t>(text.size(), 1U << 16U));
  check(MPI_Bcast(&length, 1, MPI_INT, from, ranks.handle));
  text.resize(static_cast<std::size_t>(length));
  check(MPI_Bcast(text.data(), length, MPI_CHAR, from, ranks.handle));
}

/// Throws, on all ranks, the failure of the lowest rank that has one. There must be such a rank.
[[noreturn]] void raise_lowest(const Communicator& ranks, const std::optional<Failure>& own) {
  int lowest = own ? ranks.rank : ranks.size - 1;
  check(MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, ranks.handle));
  Failure failure = own.value_or(Failure{});
  check(MPI_Bcast(&failure.kind, 1, MPI_INT, lowest, ranks.handle));
  broadcast(ranks, lowest, failure.text);
  Kinds::raise(failure.kind, message("on rank ", lowest, ": ", failure.text));
}

[[noreturn]] void raise_mismatch(const Communicator& ranks, std::uint64_t fingerprint,
                                 const std::string& description) {
  std::uint64_t first = fingerprint;
  std::string expected = description;
  check(MPI_Bcast(&first, 1, MPI_UINT64_T, 0, ranks.handle));
  broadcast(ranks, 0, expected);
  if (first == fingerprint) raise_lowest(ranks, std::nullopt);
  const std::string other = expected == description ? "other edges" : expected;
  raise_lowest(ranks, Failure{Kinds::of(MismatchError("")),
                              message("it has ", description, ", but rank 0 has ", other,
                                      "; all ranks need the same")});
}

}  // namespace

void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw CommunicationError(message("MPI failed: ", text.data()));
}

Communicator::Communicator(MPI_Comm given) : handle(given) {
  int started = 0;
  int ended = 0;
  check(MPI_Initialized(&started));
  check(MPI_Finalized(&ended));
  if (started == 0 || ended != 0) {
    throw CommunicationError("this call belongs between MPI_Init and MPI_Finalize");
  }
  int joins_two = 0;
  if (given != MPI_COMM_NULL) check(MPI_Comm_test_inter(given, &joins_two));
  if (given == MPI_COMM_NULL || joins_two != 0) {
    throw CommunicationError("this call needs an intracommunicator that the rank is part of");
  }
  check(MPI_Comm_rank(given, &rank));
  check(MPI_Comm_size(given, &size));
}

std::uint64_t Communicator::union_of(std::uint64_t bits) const {
  check(MPI_Allreduce(MPI_IN_PLACE, &bits, 1, MPI_UINT64_T, MPI_BOR, handle));
  return bits;
}

std::uint64_t Fingerprint::mixed(std::uint64_t word) {
  word += 0x9e3779b97f4a7c15U;
  for (int round = 0; round < 2; ++round) word = (word ^ word >> 31U) * 0xd1342543de82ef95U;
  return word;
}

void Fingerprint::add(const Axis& axis) {
  add(static_cast<std::uint64_t>(axis.bins()));
  add(static_cast<std::uint64_t>(axis.options().outside));
  add(axis.options().include_upper ? 1 : 0);
  add(std::uint64_t{axis.impl_data().mapping});
  for (std::int64_t i = 0; i <= axis.bins(); ++i) {
    const facet::detail::Exact edge = axis.impl_data().edge(i);
    for (const double x : {edge.major, edge.minor})
      add(x == 0 ? 0 : std::bit_cast<std::uint64_t>(x));
  }
}

Terms agree(const Communicator& ranks, const std::function<void(Terms&)>& prepare,
            const std::function<std::string()>& describe) {
  Terms terms;
  std::optional<Failure> failure;
  try {
    prepare(terms);
  } catch (const std::exception& error) {
    failure = {Kinds::of(error), error.what()};
  } catch (...) {
    failure = {-1, "an exception of an unknown type"};
  }
  // During any call, MPI may do the additions of a reduction that is under way.
  const facet::detail::DefaultFloatMode mode;
  // One sum carries all the terms. Equal fingerprints add up to the number of ranks times each.
  const std::uint64_t own = terms.fingerprint.value();
  std::array<std::uint64_t, 5 + facet::detail::tally_count> words{
      failure ? 1U : 0U, own, terms.sharing, terms.on_host, terms.weighted};
  std::ranges::copy(terms.tallies, words.begin() + 5);
  check(
      MPI_Allreduce(MPI_IN_PLACE, words.data(), words.size(), MPI_UINT64_T, MPI_SUM, ranks.handle));
  if (words[0] != 0) raise_lowest(ranks, failure);
  if (words[1] != own * static_cast<std::uint64_t>(ranks.size))
    raise_mismatch(ranks, own, describe());
  terms.sharing = words[2];
  terms.on_host = words[3];
  terms.weighted = words[4];
  std::copy(words.begin() + 5, words.end(), terms.tallies.begin());
  return terms;
}

}  // namespace detail

void collectively(MPI_Comm communicator, const std::function<void()>& body) {
  detail::agree(
      detail::Communicator(communicator), [&](detail::Terms& /*terms*/) { body(); },
      [] { return "come to another call of Facet::mpi"; });
}

}  // namespace facet::mpi
