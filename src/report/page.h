#pragma once

// The parts that the HTML pages are made of. Each gives nothing if it has no content.

#include <functional>

#include "heliocast/report/html.h"
#include "heliocast/report/table.h"
#include "report/chart.h"

namespace heliocast::report {

std::string element(std::string_view tag, std::string_view text);
/// `content` is HTML. `classes` is never users' text.
std::string wrap(std::string_view tag, std::string_view classes, std::string_view content);
std::string section(std::string_view heading, std::string_view lede, const std::string& content);
std::string figures(const Figures& list);
std::string table(const Table& content);
std::string folded(std::string_view summary, const std::string& content);
std::string notes(std::span<const std::string> sentences);

/// The whole page. It ends with the exhibits, whose figures `show` turns into HTML.
std::string page(std::string_view title, const std::string& body, const Exhibits& exhibits,
                 const std::function<std::string(Figures)>& show = figures);

}  // namespace heliocast::report
