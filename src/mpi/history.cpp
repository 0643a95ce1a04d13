#include "history.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

namespace facet::mpi::detail {

using facet::detail::OwnSamples;
using facet::detail::RankSet;

namespace {

int world_rank() { return Communicator(MPI_COMM_WORLD).rank; }

RankSet find_members(const Communicator& ranks) {
  if (ranks.size >= Communicator(MPI_COMM_WORLD).size) return RankSet::all();
  std::vector<int> here(static_cast<std::size_t>(ranks.size));
  std::vector<int> in_world(here.size());
  std::iota(here.begin(), here.end(), 0);
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  check(MPI_Comm_group(ranks.handle, &group));
  check(MPI_Comm_group(MPI_COMM_WORLD, &world));
  check(MPI_Group_translate_ranks(group, ranks.size, here.data(), world, in_world.data()));
  check(MPI_Group_free(&group));
  check(MPI_Group_free(&world));
  RankSet members;
  for (const int rank : in_world) {
    if (rank == MPI_UNDEFINED) return RankSet::all();  // It was spawned, and has another world.
    members.add(rank, rank + 1);
  }
  return members;
}

int make_members_key() {
  const auto destroy = [](MPI_Comm /*owner*/, int /*key*/, void* members, void* /*extra*/) -> int {
    delete static_cast<RankSet*>(members);
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, destroy, &key, nullptr));
  return key;
}

/// Appends a history as three lists, each after its length.
void encode(const History& history, std::vector<std::uint64_t>& words) {
  for (const RankSet* ranks : {&history.summed, &history.carried_over}) {
    words.push_back(ranks->ranges().size());
    for (const auto& [begin, end] : ranks->ranges()) {
      words.push_back(static_cast<std::uint64_t>(begin));
      words.push_back(static_cast<std::uint64_t>(end));
    }
  }
  words.push_back(history.files.size());
  words.insert(words.end(), history.files.begin(), history.files.end());
}

/// Reads what `encode` wrote, and moves `word` past it.
History decode(const std::uint64_t*& word) {
  History history;
  for (RankSet* ranks : {&history.summed, &history.carried_over}) {
    for (std::uint64_t left = *word++; left > 0; --left, word += 2) {
      ranks->add(static_cast<int>(word[0]), static_cast<int>(word[1]));
    }
  }
  for (std::uint64_t left = *word++; left > 0; --left) history.files.insert(*word++);
  return history;
}

/// Throws if the histogram of rank `other` may have some of the samples in `local`.
void check_apart(const State& local, const History& theirs, int other, int own_world_rank) {
  const History& ours = local.history;
  const auto refuse = [&](const char* cause, const char* remedy) {
    throw AlreadyReducedError(message("\"", local.label, "\" ", cause, " rank ", other,
                                      ", so samples would count twice; ", remedy));
  };
  if (std::ranges::any_of(theirs.files, [&](auto file) { return ours.files.contains(file); })) {
    refuse("holds a file that was also read on", "read it on one rank alone");
  }
  // A carried-over total overlaps the totals of a later reduction in stages, but shares no samples
  // with them. Only a total of the very same ranks may be the one that was saved.
  if (ours.summed.overlaps(theirs.summed) || ours.carried_over.overlaps(theirs.carried_over) ||
      (!ours.summed.empty() && ours.summed == theirs.carried_over)) {
    refuse("holds a total over some of the same ranks as on",
           "use the total as it is, or keep it on one rank and reset it on the others");
  }
  if (ours.own == OwnSamples::sent && theirs.summed.overlaps(own_world_rank, own_world_rank + 1)) {
    refuse("was reduced before, and may be part of the total that is on",
           "reset it first, or merge that total after the reduction");
  }
}

/// Whether a total is over other ranks of this reduction than the one that holds it. If they pass
/// `check_apart` all the same, they have started afresh since it was made.
bool covers_other_ranks(const RankSet& summed, const Communicator& ranks) {
  if (summed.empty()) return false;
  const int own = world_rank();
  return std::ranges::any_of(members_of(ranks).ranges(), [&](const auto& range) {
    const auto has_any = [&](int begin, int end) {
      return begin < end && summed.overlaps(begin, end);
    };
    return has_any(range.first, std::min(range.second, own)) ||
           has_any(std::max(range.first, own + 1), range.second);
  });
}

void carry_over(History& history) {
  history.carried_over.add(history.summed);
  history.summed = {};
}

}  // namespace

// Translating ranks can take quadratic time, so the result is cached on the communicator.
const RankSet& members_of(const Communicator& ranks) {
  static const int key = make_members_key();
  void* members = nullptr;
  int found = 0;
  check(MPI_Comm_get_attr(ranks.handle, key, static_cast<void*>(&members), &found));
  if (found != 0) return *static_cast<RankSet*>(members);
  auto made = std::make_unique<RankSet>(find_members(ranks));
  check(MPI_Comm_set_attr(ranks.handle, key, made.get()));
  return *made.release();
}

bool may_be_shared(const History& history) {
  return !history.summed.empty() || !history.carried_over.empty() || !history.files.empty();
}

std::vector<History> join_histories(const Communicator& ranks, std::span<State* const> locals) {
  std::vector<std::uint64_t> own;
  std::vector<int> lengths;
  collectively(ranks.handle, [&] {
    lengths.resize(static_cast<std::size_t>(ranks.size));
    if (std::ranges::none_of(locals, may_be_shared, &State::history)) return;
    for (const State* local : locals) {
      own.push_back(covers_other_ranks(local->history.summed, ranks) ? 1 : 0);
      encode(local->history, own);
    }
  });
  const auto length = static_cast<int>(own.size());
  check(MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, ranks.handle));

  std::vector<int> starts;
  std::vector<std::uint64_t> all;
  collectively(ranks.handle, [&] {
    const auto words = std::reduce(lengths.begin(), lengths.end(), std::int64_t{0});
    if (!std::in_range<int>(words)) {
      throw LimitError(message("the ranks hold too many totals and files to compare: ", words,
                               " words of them; keep each total on one rank"));
    }
    starts.resize(lengths.size());
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    all.resize(static_cast<std::size_t>(words));
  });
  check(MPI_Allgatherv(own.data(), length, MPI_UINT64_T, all.data(), lengths.data(), starts.data(),
                       MPI_UINT64_T, ranks.handle));

  std::vector<History> joined;
  collectively(ranks.handle, [&] {
    joined.resize(locals.size());
    const int own_world_rank = world_rank();
    const std::uint64_t* word = all.data();
    for (int rank = 0; rank < ranks.size; ++rank) {
      for (std::size_t i = 0; i < locals.size() && lengths[rank] > 0; ++i) {
        const bool is_carried_over = *word++ != 0;
        History theirs = decode(word);
        if (rank != ranks.rank) check_apart(*locals[i], theirs, rank, own_world_rank);
        if (is_carried_over) carry_over(theirs);
        joined[i].add(theirs);
      }
    }
  });
  return joined;
}

void note_sent(const Communicator& ranks, History& history) {
  if (history.own == OwnSamples::unsent) history.own = OwnSamples::sent;
  if (covers_other_ranks(history.summed, ranks)) carry_over(history);
}

}  // namespace facet::mpi::detail
