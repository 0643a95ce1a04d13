#include "quantities.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "job.hpp"

namespace facet::cli {
namespace {

using detail::message;

bool exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

std::string stem_of(const std::string& path) { return std::filesystem::path(path).stem(); }

/// Elements pair up in C order, so a flat array goes with any of its size. Two arrays with rows of
/// different lengths are more likely a mistake, such as a missing transpose.
void check_pair(const io::NpyFile& first, const io::NpyFile& second) {
  const auto squeezed = [](const io::NpyFile& file) {
    auto shape = file.shape();
    std::erase(shape, 1);
    return shape;
  };
  const auto describe = [](const io::NpyFile& file) {
    std::string shape;
    for (const auto extent : file.shape()) shape += message(shape.empty() ? "" : " x ", extent);
    return message(file.path().string(), " has ", shape.empty() ? "1" : shape);
  };
  const auto one = squeezed(first);
  const auto other = squeezed(second);
  if (first.size() == second.size() && (one == other || one.size() < 2 || other.size() < 2)) return;
  throw ShapeError(message(describe(first), " elements, but ", describe(second),
                           "; inputs and weights need one shape, or one length if they are flat"));
}

/// Gives a file that is named on its own the name of its stem, unless another could have that too.
std::string name_for(const Quantity& file, const std::vector<Quantity*>& files,
                     const Graph& graph) {
  const std::vector<std::string> taken = graph.inputs();
  const auto is_rival = [&](const Quantity* other) {
    return other->label == file.label && other->text != file.text;
  };
  std::string name = file.label;
  if (!is_identifier(name) || std::ranges::any_of(files, is_rival)) name = "file";
  while (std::ranges::count(taken, name) > 0) name += '_';
  return name;
}

}  // namespace

Quantities::Quantities(const HistArguments& arguments) {
  for (const std::string& text : arguments.inputs) {
    if (const auto binding = exists(text) ? std::nullopt : binding_in(text)) {
      graph.input(binding->name);
      files.emplace_back(binding->path);
    } else {
      axes.push_back({text, text});
    }
  }
  if (axes.empty()) throw ValueError("there is nothing to bin; give a file or an expression");
  std::vector<Quantity*> all;
  all.reserve(axes.size() + 2);
  for (Quantity& axis : axes) all.push_back(&axis);
  if (const auto& text = arguments.weights) all.push_back(&weights.emplace(Quantity{*text, *text}));
  if (const auto& text = arguments.where) all.push_back(&where.emplace(Quantity{*text, *text}));

  const std::vector<std::string> names = graph.inputs();
  const auto is_file = [&](const Quantity* one) {
    if (std::ranges::count(names, one->text) > 0) return false;
    return has_extension(one->text, ".npy") || exists(one->text);
  };
  std::vector<Quantity*> plain;
  std::ranges::copy_if(all, std::back_inserter(plain), is_file);
  if (plain.empty() && names.empty()) plain = all;  // An expression would have nothing to read.
  for (Quantity* one : plain) one->label = stem_of(one->text);
  for (Quantity* one : plain) {
    one->file = files.size();
    files.emplace_back(one->text);
    one->node = graph.input(name_for(*one, plain, graph));
  }
  for (Quantity* one : all) {
    if (!one->file) one->node = graph.parse(one->text);
    elementwise = elementwise && graph.is_elementwise(one->node);
  }
  for (std::size_t i = 0; elementwise && i < files.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) check_pair(files[j], files[i]);
  }
}

}  // namespace facet::cli
