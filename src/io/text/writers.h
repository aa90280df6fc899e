#pragma once

#include <cstdint>
#include <filesystem>

namespace heliocast::io {

/// Whether another program is still writing a regular file: it holds the file open for writing, or the file's
/// size is no longer `size_when_read`. Where the system will not say who has a file open, it watches the size
/// until the file has been still for a second.
bool is_being_written(const std::filesystem::path& path, std::uintmax_t size_when_read);

}  // namespace heliocast::io
