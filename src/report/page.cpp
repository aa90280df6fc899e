#include "report/page.h"

#include <fmt/format.h>

#include "heliocast/verify/diagnostics.h"
#include "report/assets.h"
#include "report/figures.h"

namespace heliocast::report {
namespace {

// It keeps a page small even with thousands of sites.
constexpr std::size_t kMostSentences = 12;

Table decomposition_table(const verify::Diagnostics& diagnostics) {
  Table parts{"Murphy-Winkler, in (W/m²)²: MSE = variance + calibration − resolution",
              {{"model", false}, {"MSE"}, {"variance"}, {"calibration"}, {"resolution"}}};
  for (const verify::Decomposition& d : diagnostics.decompositions) {
    parts.rows.push_back(
        {d.model, fixed(d.mse, 0), fixed(d.variance, 0), fixed(d.calibration, 0), fixed(d.resolution, 0)});
  }
  return parts;
}

std::string diagnostic_sections(std::span<const ForecastBlock> sites,
                                const std::function<std::string(Figures)>& show) {
  const verify::Diagnostics found = verify::diagnose(sites);
  if (found.n == 0) {
    return "";
  }
  return section("Days",
                 fmt::format("This section and the next two show \"{}\" at lead {}, on {} daytime rows.",
                             found.model, found.lead, found.n),
                 show(day_figures(found))) +
         section("Where the errors lie", "", show(breakdown_figures(found))) +
         section("Calibration", "", show(calibration_figures(found)) + table(decomposition_table(found)));
}

}  // namespace

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, html_text(text));
}

std::string wrap(std::string_view tag, std::string_view classes, std::string_view content) {
  return content.empty() ? "" : fmt::format("<{0} class=\"{1}\">\n{2}</{0}>\n", tag, classes, content);
}

std::string section(std::string_view heading, std::string_view lede, const std::string& content) {
  return content.empty() ? "" : element("h2", heading) + (lede.empty() ? "" : element("p", lede)) + content;
}

std::string figures(const Figures& list) {
  std::string content;
  for (const auto& [chart, title, caption] : list) {
    content += chart.html(title, caption);
  }
  return wrap("div", "figures", content);
}

/// The title stands outside the part that scrolls sideways on a phone.
std::string table(const Table& content) {
  return content.rows.empty() ? "" : element("h3", content.title) + wrap("div", "table", to_html(content));
}

std::string folded(std::string_view summary, const std::string& content) {
  return content.empty() ? "" : wrap("details", "more", element("summary", summary) + content);
}

std::string notes(std::span<const std::string> sentences) {
  std::string items;
  for (const std::string& sentence : sentences.first(std::min(sentences.size(), kMostSentences))) {
    items += element("li", sentence);
  }
  if (sentences.size() > kMostSentences) {
    items += element("li", fmt::format("There are {} more notes.", sentences.size() - kMostSentences));
  }
  return wrap("ul", "notes", items);
}

std::string page(std::string_view title, const std::string& body, const Exhibits& exhibits,
                 const std::function<std::string(Figures)>& show) {
  std::string facts;
  for (const auto& [name, value] : exhibits.facts) {
    facts += element("dt", name) + element("dd", value);
  }
  const std::string closing =
      diagnostic_sections(exhibits.sites, show) +
      section("Attention", "", show(attention_figure(exhibits.attention, exhibits.attention_of))) +
      section("Sources", "", wrap("dl", "facts", facts));
  return fmt::format(fmt::runtime(asset("page.html")), fmt::arg("title", html_text(title)),
                     fmt::arg("style", asset("report.css")), fmt::arg("body", body + closing));
}

}  // namespace heliocast::report
