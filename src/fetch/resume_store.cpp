#include "fetch/resume_store.h"

#include "heliocast/core/output.h"
#include "heliocast/core/text.h"

namespace heliocast::fetch {

std::filesystem::path ResumeStore::file_for(const std::string& url) const {
  return folder_.empty() ? folder_ : folder_ / content_hash(url);
}

std::optional<std::string> ResumeStore::load(const std::string& url) const {
  const std::filesystem::path file = file_for(url);
  return exists(file) ? std::optional(read_bytes(file, file_size(file))) : std::nullopt;
}

void ResumeStore::save(const std::string& url, const std::string& answer) {
  if (!folder_.empty() && !exists(saved_.emplace_back(file_for(url)))) {
    write_output(saved_.back(), answer);
  }
}

void ResumeStore::clear() const {
  std::error_code left;
  for (const std::filesystem::path& file : saved_) {
    remove(file, left);
  }
  remove(folder_, left);
}

}  // namespace heliocast::fetch
