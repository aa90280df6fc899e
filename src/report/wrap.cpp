#include "report/wrap.h"

#include <fmt/format.h>

#include "heliocast/report/table.h"

namespace heliocast::report {
namespace {

/// Each byte with the UTF-8 continuation bytes that follow it.
std::vector<std::string> characters_of(std::string_view text) {
  std::vector<std::string> characters;
  for (const char byte : text) {
    if (characters.empty() || (byte & 0xC0) != 0x80 || (characters.back()[0] & 0x80) == 0) {
      characters.emplace_back();
    }
    characters.back() += byte;
  }
  return characters;
}

}  // namespace

std::string well_formed(std::string_view text) {
  std::string result;
  for (const std::string& character : characters_of(printable(text))) {
    // fmt quotes stray bytes and controls as \x.., and the two non-characters that XML refuses as \ufff..
    const std::string quoted = fmt::format("{:?}", character);
    const bool bad = quoted.find("\\x") != std::string::npos || quoted.find("\\ufff") != std::string::npos;
    result += bad ? "�" : character;
  }
  return result;
}

std::size_t columns_of(std::string_view text) {
  // fmt pads by columns, and no text has more of them than bytes.
  return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines(1);
  for (const std::string& character : characters_of(well_formed(text))) {
    std::string line = lines.back() + character;
    if (columns_of(line) <= width) {
      lines.back() = std::move(line);
    } else if (const std::size_t space = line.rfind(' '); space != std::string::npos) {
      lines.back().resize(space);
      lines.push_back(line.substr(space + 1));
    } else {
      lines.push_back(character);
    }
  }
  return lines;
}

}  // namespace heliocast::report
