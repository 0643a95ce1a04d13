#pragma once

#include <facet/io/file.hpp>

#include <memory>
#include <optional>
#include <string>

// What keeps a command's inputs and its output from harm. A process runs one command, and signals
// belong to the whole process, so these functions share one list of inputs.

namespace facet::cli {

/// Call it before an input is opened. If another program then cuts the file short, this one ends
/// with a message and leaves no unfinished output. Throws `FileError`.
void watch_input(const std::string& path);

/// Call it when the inputs have been read. Throws `FormatError` if one was written to meanwhile.
void require_unchanged_inputs();

/// The file of `-o`, or null. Open it before the work, so that a bad path costs no time. A signal
/// that asks the program to stop then removes what is unfinished. Throws `ValueError` if the file
/// is one of the inputs.
std::unique_ptr<io::OutputFile> open_output(const std::optional<std::string>& path);

}  // namespace facet::cli
