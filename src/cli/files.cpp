#include "files.hpp"

#include <facet/core/message.hpp>

#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <vector>

#include "io/text.hpp"

namespace facet::cli {
namespace {

struct Input {
  io::InputFile file;
  std::string complaint;  ///< It is made beforehand, since a signal handler may not allocate.
};

std::vector<Input> watched_inputs;

/// The path of the unfinished output. It is a copy, since a signal may come at any time.
std::array<char, PATH_MAX> unfinished_file{};

void remove_and_stop(int signal) {
  unlink(unfinished_file.data());
  (void)std::signal(signal, SIG_DFL);
  (void)std::raise(signal);
}

/// Handles `SIGBUS`, which comes when a page of a mapped file is gone or cannot be read.
void report_lost_input(int /*signal*/) {
  static std::atomic_flag reporting;
  while (reporting.test_and_set()) pause();  // Many threads may meet the fault, and one reports it.
  unlink(unfinished_file.data());
  std::string_view complaint = "facet: bus error; the system could not read a part of an input\n";
  for (const Input& input : watched_inputs) {
    if (input.file.has_changed()) complaint = input.complaint;
  }
  [[maybe_unused]] const auto written = write(STDERR_FILENO, complaint.data(), complaint.size());
  _exit(1);
}

}  // namespace

void watch_input(const std::string& path) {
  // A pipe can be read only once. What is wrong with any other path is left for its reader to say.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return;
  watched_inputs.push_back(
      {io::InputFile(path), detail::message("facet: ", io::detail::printable(path),
                                            ": the file changed while it was being read\n")});
  (void)std::signal(SIGBUS, report_lost_input);
}

void require_unchanged_inputs() {
  for (const Input& input : watched_inputs) input.file.require_unchanged();
}

std::unique_ptr<io::OutputFile> open_output(const std::optional<std::string>& path) {
  if (!path) return nullptr;
  for (const Input& input : watched_inputs) {
    std::error_code absent;
    if (!std::filesystem::equivalent(*path, input.file.path(), absent)) continue;
    throw ValueError(detail::message("-o ", *path, " would overwrite the input ",
                                     input.file.path().string(), "; give it another name"));
  }
  auto file = std::make_unique<io::OutputFile>(*path);
  file->temporary().native().copy(unfinished_file.data(), unfinished_file.size() - 1);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    // A signal that is ignored, as under nohup, stays ignored.
    if (std::signal(signal, remove_and_stop) == SIG_IGN) (void)std::signal(signal, SIG_IGN);
  }
  return file;
}

}  // namespace facet::cli
