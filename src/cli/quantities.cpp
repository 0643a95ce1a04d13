#include "quantities.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>
#include <system_error>

#include "files.hpp"
#include "graph/parse/scanner.hpp"
#include "job.hpp"
#include "pairing.hpp"

namespace facet::cli {
namespace {

using detail::message;

bool exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

/// Whether a word is an expression such as `u2=u*u; sqrt(u2)`, though it starts as NAME=FILE does.
bool starts_expression(const Binding& binding) {
  return binding.path.find(';') != std::string::npos && !exists(binding.path);
}

std::string stem_of(const std::string& path) { return std::filesystem::path(path).stem(); }

/// The names of values that an expression uses. Those of functions and keywords are left out.
std::vector<std::string> names_in(const std::string& expression) {
  const detail::Origin start{std::make_shared<const std::string>(expression)};
  const std::vector<detail::Token> tokens = detail::scan(start);
  std::vector<std::string> names;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const bool is_value = !tokens[i + 1].is("(") && !tokens[i + 1].is("=");
    if (tokens[i].kind == detail::Token::Kind::name && is_value) names.emplace_back(tokens[i].text);
  }
  return names;
}

/// The name of a file that is given on its own: its stem, if that is a name and is free.
/// Otherwise it is one that no expression uses, so that none reads the file by accident.
std::string name_for(const Quantity& file, const std::vector<Quantity*>& files,
                     const std::set<std::string>& used, const Graph& graph) {
  const std::vector<std::string> taken = graph.inputs();
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::count(taken, name) > 0;
  };
  if (used.contains(file.label) && !is_taken(file.label)) {
    for (const Quantity* other : files) {
      if (other->label != file.label || other->text == file.text) continue;
      throw ValueError(message("the name '", file.label, "' could mean ", file.text, " or ",
                               other->text, "; choose one, as in ", file.label, "=", file.text));
    }
    return file.label;
  }
  std::string name = is_identifier(file.label) ? file.label : "file";
  while (used.contains(name) || is_taken(name)) name += '_';
  return name;
}

}  // namespace

Quantities::Quantities(const HistArguments& arguments) {
  const auto open = [&](const std::string& path) {
    watch_input(path);
    files.emplace_back(path);
  };
  for (const std::string& text : arguments.inputs) {
    if (const auto binding = exists(text) ? std::nullopt : binding_in(text);
        binding && !starts_expression(*binding)) {
      graph.input(binding->name);
      open(binding->path);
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
  for (Quantity* one : plain) {
    one->label = stem_of(one->text);
    one->file = files.size();
    open(one->text);
  }
  std::set<std::string> used;
  for (const Quantity* one : all) {
    if (one->file) continue;
    for (std::string& name : names_in(one->text)) used.insert(std::move(name));
  }
  for (Quantity* one : plain) one->node = graph.input(name_for(*one, plain, used, graph));
  for (Quantity* one : all) {
    if (!one->file) one->node = graph.parse(one->text);
    elementwise = elementwise && graph.is_elementwise(one->node);
  }
  if (where) where->node = graph.apply("cast", {where->node}, {.attribute = ElementType::boolean});
  // A file that holds a single number cannot be taken in step with longer ones.
  const auto is_number = [](const io::NpyFile& file) { return file.shape().empty(); };
  if (std::ranges::any_of(files, is_number) && !std::ranges::all_of(files, is_number))
    elementwise = false;
  shapes = paired_shapes(*this);
}

}  // namespace facet::cli
