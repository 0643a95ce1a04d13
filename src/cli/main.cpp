#include <CLI/CLI.hpp>
#include <cerrno>
#include <csignal>
#include <exception>
#include <iostream>
#include <new>
#include <system_error>

#include "commands.hpp"
#include "io/text.hpp"

namespace facet::cli {
namespace {

void add_devices(CLI::App& app, DevicesArguments& arguments) {
  CLI::App& command = *app.add_subcommand("devices", "List the devices, best first");
  command.add_option("--require", arguments.require, "Only those with all of these aspects")
      ->delimiter(',')
      ->type_name("A,B");
  command.add_option("--exclude", arguments.exclude, "Only those with none of these aspects")
      ->delimiter(',')
      ->type_name("A,B");
  command.add_flag("--json", arguments.json, "Print JSON");
  command.callback([&] { run_devices(arguments); });
}

void add_text(CLI::App& command, const char* name, const char* type,
              std::optional<std::string>& value, const char* help) {
  command
      .add_option_function<std::string>(
          name, [&value](const std::string& text) { value = text; }, help)
      ->type_name(type);
}

void add_device_choice(CLI::App& command, DeviceChoice& choice) {
  command.add_option("--device", choice.request, "A device's name, or a filter such as gpu,cpu")
      ->type_name("NAME");
  command.add_flag("--soft-placement", choice.soft, "Use another device if that one is not there");
}

void add_eval(CLI::App& app, EvalArguments& arguments) {
  CLI::App& command = *app.add_subcommand("eval", "Evaluate an expression on .npy and .mtx files");
  command
      .add_option("expression", arguments.expression, "Such as 'sqrt(x*x + y*y)' or 'spmv(A, x)'")
      ->required();
  command.add_option("inputs", arguments.bindings, "The file of each name")->type_name("NAME=FILE");
  add_text(command, "-o,--output", "FILE", arguments.output,
           "Write a .npy or .mtx file, in place of printing the values");
  command.add_flag("--explain", arguments.explain, "Print what was fused, and where it ran");
  add_device_choice(command, arguments.device);
  command.callback([&] { run_eval(arguments); });
}

void add_hist(CLI::App& app, HistArguments& arguments) {
  CLI::App& command = *app.add_subcommand("hist", "Make a histogram of .npy files, and draw it");
  command
      .add_option("inputs", arguments.inputs,
                  "A .npy file or an expression per axis, and NAME=FILE for their names")
      ->required();

  const std::string per_axis = "Axis options, each given once or once per axis";
  const auto add_axis_option = [&](const char* name, const char* type, int count,
                                   const char* help) {
    const auto record = [&arguments, name](const CLI::results_t& values) {
      arguments.axis_options.push_back({name, values});
      return true;
    };
    command.add_option(name, record, help)
        ->type_size(count)
        ->type_name(type)
        ->trigger_on_parse()
        ->group(per_axis);
  };
  add_axis_option("--bins", "N|RULE", 1,
                  "The number of bins (10), or auto, fd, doane, scott, stone, rice, sturges, sqrt");
  add_axis_option("--range", "LO HI", 2, "The ends of the axis (those of the data)");
  add_axis_option("--edges", "E0,E1,...", 1, "Explicit edges, in place of --bins and --range");
  command
      .add_flag_callback(
          "--log", [&] { arguments.axis_options.push_back({"--log", {}}); },
          "Bins of equal width in the logarithm")
      ->disable_flag_override()
      ->trigger_on_parse()
      ->group(per_axis);
  add_axis_option("--outside", "drop|clamp|flow", 1, "What becomes of samples out of range (drop)");
  add_axis_option("--axis", "K", 1, "Apply the axis options that follow to axis K alone, from 0");

  add_text(command, "--weights", "W", arguments.weights, "A .npy file or an expression, to sum");
  add_text(command, "--where", "CONDITION", arguments.where, "Only these samples, such as 'z > 0'");
  add_text(command, "-o,--output", "FILE", arguments.output,
           "Also write a .json file, or a plot as .svg");
  command.add_flag("--json", arguments.json, "Print UHI JSON in place of the drawing");
  add_device_choice(command, arguments.device);
  command.callback([&] { run_hist(arguments); });
}

void run(int argc, char** argv) {
  CLI::App app("Exact histograms and expressions on the best device.", "facet");
  app.set_version_flag("--version", "facet " FACET_VERSION);
  app.require_subcommand(0, 1);
  DevicesArguments devices;
  HistArguments hist;
  EvalArguments eval;
  add_devices(app, devices);
  add_hist(app, hist);
  add_eval(app, eval);
  // An expression may start with a minus; a blank before that keeps it from being an option.
  std::string expression;
  for (int i = 2; i < argc && argv[1] == std::string_view("eval") && expression.empty(); ++i) {
    const std::string word = argv[i];
    if (word == "-o" || word == "--output" || word == "--device") {
      ++i;
    } else if (!word.starts_with("--") && word != "-h") {
      expression = " " + word;
      if (word.starts_with('-')) argv[i] = expression.data();
    }
  }
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::RequiredError("A command");
  } catch (const CLI::Success& help) {
    app.exit(help);
  }
  flush_standard_output();
}

void complain(const std::string& problem) {
  std::cerr << "facet: " << io::detail::printable_lines(problem) << '\n';
}

}  // namespace

void flush_standard_output() {
  if (!std::cout.flush()) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

}  // namespace facet::cli

int main(int argc, char** argv) {
  // A write past `ulimit -f` then fails like one to a full disk.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  try {
    facet::cli::run(argc, argv);
    return 0;
  } catch (const CLI::ParseError& error) {
    facet::cli::complain(error.what() + std::string("; see --help"));
  } catch (const std::bad_alloc&) {
    std::cerr << "facet: out of memory; try fewer bins\n";
  } catch (const std::exception& error) {
    facet::cli::complain(error.what());
  }
  return 1;
}
