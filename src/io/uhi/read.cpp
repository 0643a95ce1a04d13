#include <facet/core/limits.hpp>
#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/io/uhi.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "axes.hpp"
#include "format.hpp"
#include "json_node.hpp"

namespace facet::io {

using facet::detail::DefaultFloatMode;
using facet::detail::message;
using facet::detail::State;
using facet::detail::SumType;
using nlohmann::json;

namespace detail {

struct UhiDocument {
  std::filesystem::path path;
  std::int64_t bytes;
  json entries;  ///< By name; a file that is one bare histogram has it as "histogram".
  std::vector<std::string> names;  ///< The entries that start a histogram, sorted.
  std::filesystem::path resolved;  ///< The path is absolute, and has no symbolic link.

  [[nodiscard]] JsonNode entry(const std::string& name) const {
    const auto found = entries.find(name);
    if (found == entries.end()) throw FormatError(path, "it lacks the entry " + json_string(name));
    return {path, *found, printable(name)};
  }
};

namespace {

/// The cells that a sparse or empty storage may claim, however short its file is.
constexpr std::int64_t unstored_cells = std::int64_t{1} << 24;

constexpr std::array<std::string_view, 5> sum_names{"i64", "u64", "f64", "c128", "reproducible"};
constexpr std::array<ElementType, 5> sum_elements{
    ElementType::i64, ElementType::u64, ElementType::f64, ElementType::c128, ElementType::f64};

/// One entry of a file, whose sizes have been checked against what it holds.
class Entry {
 public:
  Entry(const UhiDocument& document, const std::string& name)
      : node(document.entry(name)),
        storage(node["storage"]),
        own(facet_info(node)),
        file_bytes_(document.bytes) {
    if (const auto schema = node["uhi_schema"]; schema.value() != 1) {
      schema.fail("is not 1, the only schema that this Facet reads");
    }
    if (own && (*own)["format"].number<std::int64_t>() != uhi_format) {
      (*own)["format"].fail("is ", (*own)["format"].number<std::int64_t>(),
                            ", but this Facet reads ", uhi_format,
                            "; use the release that wrote the file, or a later one");
    }
    constexpr std::array<std::string_view, 3> types{"int", "double", "weighted"};
    type = types.at(storage["type"].choice(types));

    const JsonNode list = node["axes"];
    if (list.size() == 0) list.fail("is empty, but a histogram needs an axis");
    for (std::size_t d = 0; d < list.size(); ++d) {
      axes_.emplace_back(list.item(d));
      cells_ = std::min(cells_ * axes_.back().extent(), limits::cells + 1);
    }
    if (std::ssize(axes_) > limits::rank || cells_ > limits::cells) {
      throw LimitError(message(document.path.string(), ": ", json_string(name), " has more than ",
                               limits::rank, " axes or ", limits::cells, " cells"));
    }
    check_claim(1, unstored_cells);
    for (const char* key : arrays()) survey(key);
  }

  /// Whether the storage is no longer what Facet wrote. For example, Python's `uhi` adds two
  /// histograms and gives the sum the `writer_info` of the first.
  [[nodiscard]] bool was_changed() const {
    const auto written = own ? own->find("checksum") : std::nullopt;
    return written && written->text() != checksum.text();
  }

  /// Throws if `copies` of the cells are more than the file has bytes, and more than `allowed`.
  void check_claim(int copies, std::int64_t allowed) const {
    if (cells_ * copies <= std::max(file_bytes_, allowed)) return;
    node.fail("claims ", cells_ * copies, " cells, more than a file of ", file_bytes_,
              " bytes holds");
  }

  /// The keys of the storage's arrays: the sums, and then any squares.
  [[nodiscard]] std::vector<const char*> arrays() const {
    if (storage.value().size() == 1 && !own) return {};
    if (type == "weighted") return {"values", "variances"};
    return {"values"};
  }

  /// Calls `body(cell, number)` for each stored number, with the cell as Facet counts it.
  template <class Body>
  void for_each(const JsonNode& array, const Body& body) const {
    if (const auto index = storage.find("index")) {
      for_each_listed(*index, array, body);
    } else {
      for_each_nested(array, array.value(), 0, 0, body);
    }
  }

  JsonNode node, storage;
  std::optional<JsonNode> own;
  std::string_view type;
  Checksum checksum;
  bool all_zero = true;
  bool all_i64 = true, all_u64 = true;  ///< Whether that type holds every stored number.

 private:
  void survey(std::string_view key) {
    const JsonNode array = storage[std::string(key)];
    const bool is_variance = key == "variances";
    for_each(array, [&](std::uint32_t cell, const json& number) {
      const auto value = array.number<double>(number);
      checksum.add(is_variance, cell, value);
      all_zero = all_zero && value == 0;
      all_i64 = all_i64 && JsonNode::whole<std::int64_t>(number);
      all_u64 = all_u64 && JsonNode::whole<std::uint64_t>(number);
    });
  }

  [[nodiscard]] std::uint32_t cell_at(std::uint32_t outer, std::size_t d, std::int64_t i) const {
    const StoredAxis& axis = axes_[d];
    const std::int64_t extent = axis.bins + (axis.has_flow() ? 2 : 0);
    return static_cast<std::uint32_t>(outer * extent + axis.offset() + i);
  }

  template <class Body>
  void for_each_nested(const JsonNode& array, const json& list, std::size_t d, std::uint32_t outer,
                       const Body& body) const {
    if (d == axes_.size()) return body(outer, list);
    if (!list.is_array() || std::cmp_not_equal(list.size(), axes_[d].extent())) {
      array.fail("needs lists of ", axes_[d].extent(), " along axis ", d,
                 ", flow bins included, but has ", list.is_array() ? "one of " : "a ",
                 list.is_array() ? message(list.size()) : list.type_name());
    }
    std::int64_t i = 0;
    for (const json& item : list) for_each_nested(array, item, d + 1, cell_at(outer, d, i++), body);
  }

  template <class Body>
  void for_each_listed(const JsonNode& index, const JsonNode& array, const Body& body) const {
    if (index.size() != axes_.size())
      index.fail("needs a list for each of ", axes_.size(), " axes");
    std::vector<std::uint32_t> cells(array.size());
    for (std::size_t d = 0; d < axes_.size(); ++d) {
      const JsonNode row = index.item(d);
      if (row.size() != cells.size()) row.fail("needs ", cells.size(), " indices, one per value");
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const auto at = row.number<std::int64_t>(row.value()[i]);
        if (at < 0 || at >= axes_[d].extent()) row.fail("has ", at, ", which is off its axis");
        cells[i] = cell_at(cells[i], d, at);
      }
    }
    for (std::size_t i = 0; i < cells.size(); ++i) body(cells[i], array.value()[i]);
    std::sort(cells.begin(), cells.end());
    if (std::adjacent_find(cells.begin(), cells.end()) != cells.end()) {
      index.fail("names a cell twice");
    }
  }

  std::int64_t file_bytes_;
  std::vector<StoredAxis> axes_;
  std::int64_t cells_ = 1;
};

/// Whether an entry holds a later weight or an imaginary part, and so is no histogram of its own.
bool is_continuation(const json& entry) {
  const auto past_first = [&](const char* pointer) {
    const json::json_pointer place(pointer);
    return entry.contains(place) && entry[place].is_number() && entry[place] != 0;
  };
  return past_first("/writer_info/facet/weight") || past_first("/writer_info/facet/part");
}

std::string choose(const UhiDocument& document, std::string_view name) {
  const std::vector<std::string>& names = document.names;
  if (name.empty() && names.size() == 1) return names[0];
  if (std::binary_search(names.begin(), names.end(), name)) return std::string(name);
  const std::string known = facet::detail::join_text(names, ", ", json_string);
  throw ValueError(message(document.path.string(), " holds ", known, "; name one of those",
                           name.empty() ? "" : ", not " + json_string(name)));
}

void load_exact(const Entry& entry, const std::string& key, int channel, const State& host) {
  const auto& sums = host.sums;
  auto* const digits = static_cast<std::int64_t*>(sums.words) + sums.word(channel, 0);
  const JsonNode exact = entry.node["writer_info"]["facet"]["exact_" + key];
  std::int64_t position = 0;
  for (const std::string_view word : exact.words(sums.cells)) {
    if (!parse_exact(word, digits + position, sums.cells)) {
      exact.fail("has no exact sum of doubles at position ", position);
    }
    ++position;
  }
  const JsonNode array = entry.storage[key];
  entry.for_each(array, [&](std::uint32_t cell, const json& number) {
    const double rounded = facet::detail::round_sum(digits + cell, sums.cells);
    const auto stored = array.number<double>(number);
    if (rounded == stored || (std::isnan(rounded) && std::isnan(stored))) return;
    exact.fail("gives ", rounded, " at position ", cell, ", but the storage has ", stored,
               "; if that was changed, remove writer_info");
  });
}

template <class Word>
void load_plain(const Entry& entry, const std::string& key, int channel, const State& host) {
  const JsonNode array = entry.storage[key];
  entry.for_each(array, [&](std::uint32_t cell, const json& number) {
    static_cast<Word*>(host.sums.words)[host.sums.word(channel, cell)] = array.number<Word>(number);
  });
}

std::string_view sum_in_code(SumType sum) {
  if (sum.reproducible) return "facet::Reproducible";
  if (sum.element == ElementType::i64) return "std::int64_t";
  if (sum.element == ElementType::u64) return "std::uint64_t";
  return sum.element == ElementType::f64 ? "double" : "Kokkos::complex<double>";
}

std::vector<Axis> read_axes(const Entry& entry) {
  const JsonNode list = entry.node["axes"];
  std::vector<Axis> axes;
  axes.reserve(list.size());
  for (std::size_t d = 0; d < list.size(); ++d) axes.push_back(read_axis(list.item(d)));
  return axes;
}

/// Adds what an entry tells about its samples to the history of the histogram that is read.
void load_history(const UhiDocument& document, const std::string& name, const Entry& entry,
                  Tallies tallies, facet::detail::History& history) {
  const auto metadata = entry.node.find("metadata");
  const auto known = metadata ? metadata->find("_variance_known") : std::nullopt;
  // Weights may have cancelled, so even an entry of zeros can have had some.
  if (known && known->value() == false) history.weighted = true;
  if (entry.all_zero && tallies == Tallies{}) return;
  history.add_fill(!known || known->value() != true || entry.was_changed());
  if (const auto text = entry.own ? entry.own->find("ranks") : std::nullopt) {
    const auto ranks = parse_ranks(text->text());
    if (!ranks) text->fail(R"(must be "all", or ranges such as "0-3 8-8")");
    history.carried_over.add(*ranks);
  }
  history.files.insert(std::hash<std::string>{}(
      message(document.resolved.string(), "\n", name, "\n", entry.checksum.text())));
}

}  // namespace
}  // namespace detail

UhiFile::UhiFile(const std::filesystem::path& path) {
  const DefaultFloatMode mode;
  const InputFile file(path);
  json entries = detail::parse_json(path, detail::plain_contents(file));
  const auto is_histogram = [](const json& entry) { return entry.contains("uhi_schema"); };
  if (is_histogram(entries)) entries = json::object({{"histogram", std::move(entries)}});
  std::vector<std::string> names;
  if (entries.is_object() && std::all_of(entries.begin(), entries.end(), is_histogram)) {
    for (const auto& [name, entry] : entries.get_ref<const json::object_t&>()) {
      if (!detail::is_continuation(entry)) names.push_back(name);
    }
  }
  if (names.empty()) {
    throw FormatError(path, "it is JSON, but neither a UHI histogram nor an object of those");
  }
  std::error_code unresolved;  // A pipe has no such path, and is known by its contents alone.
  document_ = std::make_shared<detail::UhiDocument>(
      detail::UhiDocument{path, std::ssize(file.contents()), std::move(entries), std::move(names),
                          std::filesystem::canonical(path, unresolved)});
}

std::vector<std::string> UhiFile::names() const { return document_->names; }

UhiInfo UhiFile::info(std::string_view name) const {
  const DefaultFloatMode mode;
  const std::string key = detail::choose(*document_, name);
  const detail::Entry first(*document_, key);
  UhiInfo stored;
  stored.label = detail::stored_label(first.node).value_or(key);
  stored.axes = detail::read_axes(first);
  stored.sum = first.type == "int" ? ElementType::i64 : ElementType::f64;
  stored.options.squares = first.type == "weighted";
  if (!first.own) return stored;

  const detail::JsonNode& own = *first.own;
  const std::size_t sum = own["sum"].choice(detail::sum_names);
  stored.sum = detail::sum_elements.at(sum);
  stored.reproducible = detail::sum_names.at(sum) == "reproducible";
  stored.options.weights = static_cast<int>(own["weights"].integer(1, limits::weights));
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  stored.tallies = {own["dropped"].integer(0, most), own["nan"].integer(0, most)};

  const int components = stored.sum == ElementType::c128 ? 2 : 1;
  // Exact sums are always written out, and take far more memory than their text.
  first.check_claim(stored.options.weights * components,
                    stored.reproducible ? 0 : detail::unstored_cells);
  const auto drop_stale = [&](const detail::Entry& entry) {
    if (!entry.was_changed()) return;
    stored.tallies = {};
    stored.reproducible = false;
    if ((stored.sum == ElementType::i64 && !entry.all_i64) ||
        (stored.sum == ElementType::u64 && !entry.all_u64)) {
      stored.sum = ElementType::f64;
    }
  };
  drop_stale(first);
  for (int channel = 1; channel < stored.options.weights * components; ++channel) {
    const detail::Entry next(*document_,
                             detail::entry_name(key, channel / components, channel % components));
    if (detail::read_axes(next) != stored.axes ||
        (next.type == "weighted") != stored.options.squares) {
      next.node.fail("needs the axes and storage of ", detail::json_string(key));
    }
    drop_stale(next);
  }
  return stored;
}

void UhiFile::require(const UhiInfo& stored, SumType sum, int rank) const {
  const auto what = message(document_->path.string(), ": ", detail::json_string(stored.label));
  if (sum.element != stored.sum || sum.reproducible != stored.reproducible) {
    throw TypeError(message(what, " needs a Histogram of ",
                            detail::sum_in_code({stored.sum, stored.reproducible}), ", not of ",
                            detail::sum_in_code(sum)));
  }
  if (rank != dynamic_rank && rank != std::ssize(stored.axes)) {
    throw ShapeError(message(what, " needs a Histogram of rank ", stored.axes.size(),
                             " or dynamic_rank, not ", rank));
  }
}

void UhiFile::load(std::string_view name, const State& host, Tallies tallies) const {
  const DefaultFloatMode mode;
  const std::string key = detail::choose(*document_, name);
  const auto& sums = host.sums;
  const auto load_array = host.type.reproducible                  ? detail::load_exact
                          : host.type.element == ElementType::i64 ? detail::load_plain<std::int64_t>
                          : host.type.element == ElementType::u64
                              ? detail::load_plain<std::uint64_t>
                              : detail::load_plain<double>;
  for (int first = 0; first < sums.weight_channels(); ++first) {
    const std::string entry_name =
        detail::entry_name(key, first / sums.components, first % sums.components);
    const detail::Entry entry(*document_, entry_name);
    detail::load_history(*document_, entry_name, entry, tallies, host.history);
    int channel = first;
    for (const char* array : entry.arrays()) {
      load_array(entry, array, channel, host);
      channel += sums.weight_channels();
    }
  }
  sums.tallies[facet::detail::dropped_tally] = tallies.dropped;
  sums.tallies[facet::detail::nan_tally] = tallies.nan;
}

}  // namespace facet::io
