#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>

namespace facet::cli {

/// A line on standard error, if that is a terminal, which goes away with this object.
class Progress {
 public:
  explicit Progress(std::string task) : task_(std::move(task)) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (!line_.empty()) (void)std::fprintf(stderr, "\r%*s\r", static_cast<int>(line_.size()), "");
  }

  /// For a task whose progress is not known.
  void show() { draw(task_ + "..."); }

  void show(std::int64_t done, std::int64_t all) {
    const auto percent =
        static_cast<int>(100 * static_cast<double>(done) / static_cast<double>(all));
    draw(task_ + ": " + std::to_string(percent) + "%");
  }

 private:
  void draw(const std::string& line) {
    if (line == line_ || isatty(STDERR_FILENO) == 0) return;
    line_ = line;
    (void)std::fprintf(stderr, "\r%s", line_.c_str());
  }

  std::string task_, line_;
};

/// Names the task while `work` runs.
template <class Work>
auto announced(const char* task, const Work& work) {
  Progress progress(task);
  progress.show();
  return work();
}

}  // namespace facet::cli
