#include <facet/array/buffer.hpp>
#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/mpi/reduce.hpp>

#include <algorithm>
#include <exception>
#include <span>
#include <utility>

#include "agreement.hpp"
#include "exec/loops.hpp"
#include "gpu_aware.hpp"
#include "history.hpp"
#include "packing.hpp"

namespace facet::mpi {
namespace detail {

using facet::detail::DefaultFloatMode;

/// The message on the histograms' device, and a copy on the host if MPI cannot take device memory.
struct Workspace {
  Buffer on_device, staged;
};

/// What a histogram keeps from one reduction to the next.
struct ReductionCache {
  static ReductionCache& of(State& state) { return *state.extension<ReductionCache>(state); }

  explicit ReductionCache(const State& state) {
    for (const Axis& axis : state.axes) layout.add(axis);
    layout.add(static_cast<std::uint64_t>(state.type.element));
    layout.add(state.type.reproducible ? 1 : 0);
    layout.add(state.sums.weights);
    layout.add(state.sums.squares ? 1 : 0);
  }

  Fingerprint layout;

  /// The workspace is cached, because freeing it would fence.
  std::shared_ptr<Workspace> workspace = std::make_shared<Workspace>();
};

namespace {

std::uint64_t layout_of(State& state) { return ReductionCache::of(state).layout.value(); }

/// The bit for histogram `i` in a word of flags. Histograms that share a bit can only gain a flag.
std::uint64_t bit_of(std::size_t i) { return std::uint64_t{1} << i % 64; }

std::string describe(const State& state) {
  const std::string axes = facet::detail::join_text(state.axes, "; ", &Axis::describe);
  return message("\"", state.label, "\" (", axes, "; ", state.options.weights, " of ",
                 state.type.reproducible ? "Reproducible" : name(state.type.element),
                 state.sums.squares ? " with squares)" : ")");
}

void grow(Buffer& buffer, const Location& location, std::size_t bytes) {
  if (buffer && buffer.size() >= bytes && reaches(location.instance, buffer.location())) return;
  buffer = {};
  buffer = Buffer::allocate(location, "mpi::message", bytes);
}

}  // namespace

class Reduction {
 public:
  /// Agrees with the other ranks, and starts the message. A blocking one has then arrived.
  Reduction(const Instance& exec, MPI_Comm communicator, std::optional<int> root,
            const Parts& parts, const Options& options, bool blocks)
      : exec_(exec), ranks_(communicator), root_(root), parts_(parts.list), blocks_(blocks) {
    const DefaultFloatMode mode;  // MPI adds on this thread, and sums may overflow.
    for (const Part& part : parts_) {
      locals_.push_back(part.local_.state);
      targets_.push_back(target_of(part).state);
    }
    stages_ = !facet::detail::is_host(exec) &&
              (options.buffers == Buffers::host ||
               (options.buffers == Buffers::automatic && !takes_memory_of(exec, blocks)));
    agree_and_pack();
    if (!parts_.empty()) start();
  }

  /// Whether the message has arrived. If `waits`, it waits until it has.
  bool has_arrived(bool waits) {
    const DefaultFloatMode mode;
    const auto count = static_cast<int>(requests_.size());
    int done = 1;
    check(waits ? MPI_Waitall(count, requests_.data(), MPI_STATUSES_IGNORE)
                : MPI_Testall(count, requests_.data(), &done, MPI_STATUSES_IGNORE));
    return done != 0;
  }

  void finish() {
    if (parts_.empty() || !receives()) return;
    const DefaultFloatMode mode;
    for (const Part& part : parts_) target_of(part).claim(exec_);
    if (stages_) facet::detail::upload(exec_, received(), staged(true));
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (parts_[i].total_ && packs_) facet::detail::reset(exec_, *targets_[i]);
      if (parts_[i].total_) targets_[i]->history = {};
      note_result(i);
    }
    if (packs_) packing_.unpack(exec_, targets_, received());
    add_tallies(exec_, targets_[0]->sums, terms_.tallies, !packs_);
    if (workspace_) facet::detail::fence(exec_);  // The next reduction may use that memory.
  }

 private:
  static const HistogramHandle& target_of(const Part& part) {
    return part.total_ ? *part.total_ : part.local_;
  }

  [[nodiscard]] bool receives() const { return !root_ || *root_ == ranks_.rank; }
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(packing_.size()) * 8; }
  [[nodiscard]] void* sent() const {
    return packs_ ? workspace_->on_device.data() : locals_[0]->sums.words;
  }
  [[nodiscard]] void* received() const {
    return packs_ ? workspace_->on_device.data() : targets_[0]->sums.words;
  }

  /// MPI_Allreduce is in place on all ranks or on none, so this does not depend on `stages_`.
  [[nodiscard]] bool is_in_place() const { return packs_ || !parts_[0].total_; }

  /// The host's copy of the message: the sum that is received, or else the words that are sent.
  [[nodiscard]] std::span<std::byte> staged(bool is_sum) const {
    auto* first = static_cast<std::byte*>(workspace_->staged.data());
    return {is_sum && !is_in_place() ? first + bytes() : first, bytes()};
  }

  void note_result(std::size_t i) const {
    History& history = targets_[i]->history;
    history.add(results_[i]);
    if (!parts_[i].total_) history.reduced_in_place = members_;
  }

  void check_parts(Fingerprint& fingerprint) const {
    if (root_ && (*root_ < 0 || *root_ >= ranks_.size)) {
      throw ValueError(
          message("the root is ", *root_, ", but the ranks are 0 to ", ranks_.size - 1));
    }
    fingerprint.add(static_cast<std::uint64_t>(root_.value_or(-1)) * 2 + (blocks_ ? 1 : 0));
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      State& local = *locals_[i];
      State& target = *targets_[i];
      const bool in_place = !parts_[i].total_;
      if (std::ranges::count(locals_, &target) + std::ranges::count(targets_, &target) >
          (in_place ? 2 : 1)) {
        throw OverlapError(message("\"", target.label, "\" gets a sum, and is named again in the ",
                                   "same reduction; take a total from empty_like"));
      }
      if (local.history.reduced_in_place == members_) {
        throw AlreadyReducedError(message("\"", local.label,
                                          "\" was reduced in place, so its samples ",
                                          "would count twice; reset it, or reduce into a total"));
      }
      if (layout_of(local) != layout_of(target)) {
        throw AxisError(message("the total ", describe(target), " is unlike ", describe(local),
                                "; take it from empty_like"));
      }
      parts_[i].local_.claim(exec_);
      if (!in_place) parts_[i].total_->claim(exec_);
      fingerprint.add(layout_of(local));
      fingerprint.add(in_place ? 1 : 0);
    }
  }

  [[nodiscard]] std::string description() const {
    std::string text =
        message(blocks_ ? "" : "i", root_ ? message("reduce to ", *root_) : "allreduce", " of");
    for (const Part& part : parts_) {
      text += message(" ", describe(*part.local_.state), part.total_ ? "" : " in place");
    }
    return text;
  }

  /// Each step that can fail is followed by an agreement, so that all ranks throw or none does.
  void agree_and_pack() {
    const bool is_exact =
        std::ranges::any_of(locals_, [](State* one) { return one->type.reproducible; });
    packs_ = is_exact || !blocks_ || parts_.size() > 1;
    std::uint64_t digits = 0;
    std::uint64_t weighted = 0;
    const auto prepare = [&](Terms& terms) {
      members_ = members_of(ranks_);
      check_parts(terms.fingerprint);
      if (parts_.empty()) return;
      facet::detail::download(exec_, std::as_writable_bytes(std::span(terms.tallies)),
                              locals_[0]->sums.tallies);
      for (std::size_t i = 0; i < locals_.size(); ++i) {
        const State& local = *locals_[i];
        if (local.type.reproducible) digits |= digits_in_use(exec_, local.sums);
        if (local.history.weighted) weighted |= bit_of(i);
        if (may_be_shared(local.history)) terms.sharing = 1;
      }
      terms.weighted = Fingerprint::mixed(weighted);
      terms.on_host = stages_ || facet::detail::is_host(exec_) ? 1 : 0;
      if (!is_exact) make_message(0);
    };
    terms_ = agree(ranks_, prepare, [this] { return description(); });
    if (parts_.empty()) return;
    work_out_histories(weighted);

    // Libraries such as UCC can hang unless all ranks give them the same kind of memory.
    const bool is_mixed = terms_.on_host != 0 && std::cmp_less(terms_.on_host, ranks_.size);
    if (is_mixed) stages_ = !facet::detail::is_host(exec_);
    // Most of a reproducible sum's 36 digits are zero everywhere, and need not travel.
    if (is_exact) digits = ranks_.union_of(digits);
    if (is_exact || is_mixed) collectively(ranks_.handle, [&] { make_message(digits); });
  }

  /// Sets `results_`. That needs messages only if the ranks' histories differ, or may overlap.
  void work_out_histories(std::uint64_t weighted) {
    if (terms_.weighted != Fingerprint::mixed(weighted) * static_cast<std::uint64_t>(ranks_.size)) {
      weighted = ranks_.union_of(weighted);
    }
    if (terms_.sharing != 0) results_ = join_histories(ranks_, locals_);
    results_.resize(parts_.size());
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      results_[i].summed.add(members_);
      results_[i].weighted = (weighted & bit_of(i)) != 0;
    }
  }

  /// Packs and stages the words to send, and changes no histogram.
  void make_message(std::uint64_t digits) {
    packing_ = Packing(locals_, digits);
    requests_.reserve(blocks_ ? 0 : bytes() / 8 / most_words + 1);
    if (!packs_ && !stages_) return;
    workspace_.reset();
    std::shared_ptr<Workspace>& cached = ReductionCache::of(*locals_[0]).workspace;
    // An earlier request may still be using it.
    if (cached.use_count() > 1) cached = std::make_shared<Workspace>();
    workspace_ = cached;
    if (packs_) {
      grow(workspace_->on_device, exec_, bytes());
      packing_.pack(exec_, locals_, sent());
    }
    if (!stages_) return facet::detail::fence(exec_);
    grow(workspace_->staged, {exec_, MemoryKind::pinned}, bytes() * (is_in_place() ? 1 : 2));
    facet::detail::download(exec_, staged(false), sent());
  }

  void start() {
    void* from = stages_ ? staged(false).data() : sent();
    void* to = stages_ ? staged(true).data() : received();
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      note_sent(ranks_, locals_[i]->history);
      if (parts_[i].total_) continue;
      if (packs_ && receives()) facet::detail::reset(exec_, *locals_[i]);
      // Its samples are in the total now, even on a rank that does not receive that.
      locals_[i]->history.own = facet::detail::OwnSamples::none;
      note_result(i);
    }
    for (std::int64_t done = 0; done < packing_.size(); done += most_words) {
      post(static_cast<std::int64_t*>(from) + done, static_cast<std::int64_t*>(to) + done,
           static_cast<int>(std::min(most_words, packing_.size() - done)));
    }
  }

  void post(const void* from, void* to, int count) {
    MPI_Datatype type = packing_.is_real() ? MPI_DOUBLE : MPI_UINT64_T;  // Unsigned sums may wrap.
    if (!receives()) to = nullptr;
    if (from == to) from = MPI_IN_PLACE;
    MPI_Comm all = ranks_.handle;
    if (blocks_) {
      return check(root_ ? MPI_Reduce(from, to, count, type, MPI_SUM, *root_, all)
                         : MPI_Allreduce(from, to, count, type, MPI_SUM, all));
    }
    MPI_Request* request = &requests_.emplace_back(MPI_REQUEST_NULL);
    check(root_ ? MPI_Ireduce(from, to, count, type, MPI_SUM, *root_, all, request)
                : MPI_Iallreduce(from, to, count, type, MPI_SUM, all, request));
  }

  /// The most words in one call of MPI, whose libraries often count bytes in an `int`.
  static constexpr std::int64_t most_words = std::int64_t{1} << 27;

  Instance exec_;
  Communicator ranks_;
  std::optional<int> root_;
  std::vector<Part> parts_;
  std::vector<State*> locals_, targets_;
  bool blocks_;
  bool stages_ = false;  ///< The message goes through the host.
  bool packs_ = false;   ///< The sums are copied into a message, and not sent as they lie.
  Terms terms_;
  facet::detail::RankSet members_;  ///< A copy, since a request may outlive its communicator.
  std::vector<History> results_;    ///< The history of each sum.
  Packing packing_;
  std::shared_ptr<Workspace> workspace_;
  std::vector<MPI_Request> requests_;
};

}  // namespace detail

Request::Request() = default;
Request::Request(std::unique_ptr<detail::Reduction> reduction) : reduction_(std::move(reduction)) {}
Request::Request(Request&& other) noexcept = default;

Request& Request::operator=(Request&& other) noexcept {
  const Request earlier(std::exchange(reduction_, std::move(other.reduction_)));
  return *this;
}

Request::~Request() {
  try {
    wait();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): `wait` is there to tell
  }
}

bool Request::test() {
  if (reduction_ && reduction_->has_arrived(false)) wait();
  return !reduction_;
}

void Request::wait() {
  if (const auto reduction = std::move(reduction_); reduction && reduction->has_arrived(true)) {
    reduction->finish();
  }
}

void allreduce(const Instance& exec, MPI_Comm communicator, const Parts& parts,
               const Options& options) {
  detail::Reduction(exec, communicator, std::nullopt, parts, options, true).finish();
}

Request iallreduce(const Instance& exec, MPI_Comm communicator, const Parts& parts,
                   const Options& options) {
  return Request(
      std::make_unique<detail::Reduction>(exec, communicator, std::nullopt, parts, options, false));
}

void reduce(const Instance& exec, MPI_Comm communicator, int root, const Parts& parts,
            const Options& options) {
  detail::Reduction(exec, communicator, root, parts, options, true).finish();
}

Request ireduce(const Instance& exec, MPI_Comm communicator, int root, const Parts& parts,
                const Options& options) {
  return Request(
      std::make_unique<detail::Reduction>(exec, communicator, root, parts, options, false));
}

}  // namespace facet::mpi
