#include "report/chart.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "heliocast/report/table.h"
#include "report/assets.h"
#include "report/wrap.h"

namespace heliocast::report {
namespace {

// A chart is about as wide as a phone, so its text needs little scaling there.
constexpr double kWidth = 400;
constexpr double kRightMargin = 14;
constexpr double kTop = 24;
constexpr double kPlotHeight = 200;
constexpr double kRowHeight = 36;
constexpr double kFoot = 40;
constexpr int kShades = 16;
// The most points in one line: four for each unit of the chart's width.
constexpr std::size_t kMostPoints = 1600;
constexpr std::size_t kLongestLabel = 60;
constexpr double kLineHeight = 17;
constexpr double kPadding = 16;  // Around a panel.
// Generous widths of a character, because the reader's font is not known.
constexpr double kCharacter = 7;
constexpr double kTitleCharacter = 9.5;
constexpr double kSwatch = 24;
constexpr Style kRamp = "ramp c0";

bool finite(Xy point) { return std::isfinite(point.x) && std::isfinite(point.y); }

std::string text_at(Xy place, std::string_view classes, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)", place.x, place.y, classes,
                     html_text(text));
}

/// Shortens a long text, without cutting through a UTF-8 character.
std::string shortened(std::string_view text, std::size_t longest = kLongestLabel) {
  if (text.size() <= longest) {
    return std::string(text);
  }
  std::size_t end = longest - 1;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) {
    --end;
  }
  return std::string(text.substr(0, end)) + "…";
}

/// Calls `visit(first, count)` for each run of finite points.
template <typename Visit>
void for_each_run(std::span<const Xy> points, Visit visit) {
  for (auto first = std::ranges::find_if(points, finite); first != points.end();) {
    const auto end = std::find_if_not(first, points.end(), finite);
    visit(first - points.begin(), end - first);
    first = std::find_if(end, points.end(), finite);
  }
}

/// A legend's sample of `style`, for a line of text that starts at `at`.
std::string swatch(Xy at, Style style) {
  const auto patch = [&](Style classes, double from, double opacity) {
    return fmt::format(R"(<path class="box {}" fill-opacity="{}" d="M{} {}h{}v-10H{}z"/>)", classes, opacity,
                       at.x + from, at.y + 1, kSwatch - from, at.x + from);
  };
  if (style == kRamp) {
    return patch("c0", 0, 0.15) + patch("c0", kSwatch / 3, 0.5) + patch("c0", 2 * kSwatch / 3, 1);
  }
  return style.ends_with("band")
             ? patch(style, 0, 1)
             : fmt::format(R"(<path class="line {}" d="M{} {}h{}"/>)", style, at.x, at.y - 4, kSwatch);
}

}  // namespace

std::string svg_file(Style kind, std::span<const Panel> panels) {
  std::string body;
  double width = 0;
  double height = kPadding;
  for (const Panel& panel : panels) {
    body += fmt::format("<g transform=\"translate({} {})\" role=\"img\" aria-label=\"{}\">{}</g>\n", kPadding,
                        height, well_formed(html_text(panel.title)), well_formed(panel.elements));
    width = std::max(width, panel.width);
    height += panel.height + kPadding;
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" class="{0}" width="{1}" height="{2}" viewBox="0 0 {1} {2}">)"
      "\n<style>\n{3}</style>\n<rect width=\"{1}\" height=\"{2}\" fill=\"#fff\"/>\n{4}</svg>\n",
      kind, width + 2 * kPadding, height, asset("standalone.css"), body);
}

Figures operator+(Figures first, const Figures& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Style series_style(std::size_t index) {
  static constexpr std::array<Style, 8> kStyles{"c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7"};
  return kStyles[index % kStyles.size()];
}

Chart::Chart(Axis x, Axis y) : x_(std::move(x)), y_(std::move(y)), left_(42), bottom_(kTop + kPlotHeight) {}

Chart::Chart(Axis x, std::size_t count)
    : x_(std::move(x)),
      y_(row_axis(count)),
      labelled_rows_(count),
      left_(16),
      bottom_(kTop + kRowHeight * count) {}

Chart Chart::listing(Axis x, std::span<const std::string> labels) {
  constexpr std::size_t kMostLabels = 40;
  constexpr std::size_t kLongestName = 18;
  constexpr double kLabelledRow = 15;
  constexpr double kBareHeight = 440;
  const auto count = static_cast<double>(labels.size());
  Chart chart(std::move(x), Axis{.low = count - 0.3, .high = -0.7, .grid = false});
  const bool labelled = labels.size() <= kMostLabels;
  chart.left_ = 16;
  chart.bottom_ = kTop + (labelled ? kLabelledRow * (count + 0.4) : std::max(kBareHeight, 2 * count));
  chart.dot_radius_ = labelled ? 3 : 1.6;
  for (std::size_t row = 0; labelled && row < labels.size(); ++row) {
    const std::string& label =
        chart.y_.ticks.emplace_back(static_cast<double>(row), shortened(labels[row], kLongestName)).label;
    chart.left_ = std::max(chart.left_, 8 + kCharacter * columns_of(label));
  }
  return chart;
}

Chart Chart::wide(Axis x, Axis y) {
  Chart chart(std::move(x), std::move(y));
  chart.wide_ = true;
  return chart;
}

double Chart::right() const { return (wide_ ? 2 * kWidth : kWidth) - kRightMargin; }

double Chart::height() const {
  return bottom_ + kFoot + (x_.ticks.empty() || x_.sections.empty() ? 0 : kLineHeight);
}

Xy Chart::place(Xy point) const {
  const auto near = [](double share) { return std::clamp(share, -0.02, 1.02); };
  return {std::lerp(left_, right(), near(x_.share(point.x))),
          std::lerp(bottom_, kTop, near(y_.share(point.y)))};
}

std::string Chart::path_through(std::span<const Xy> points) const {
  std::string path;
  for (std::size_t index = 0; index < points.size(); index += wide_ ? 1 : points.size() / kMostPoints + 1) {
    const Xy at = place(points[index]);
    path += fmt::format("{:.1f} {:.1f} ", at.x, at.y);
  }
  return path;
}

void Chart::line(std::span<const Xy> points, Style style) {
  std::string path;
  // The last stroke has no length, so that a lone point still shows.
  for_each_run(points, [&](auto first, auto count) {
    path += 'M' + path_through(points.subspan(first, count)) + "h0";
  });
  marks_ += fmt::format(R"(<path class="line {}" d="{}"/>)", style, path);
}

void Chart::band(std::span<const Xy> low, std::span<const Xy> high, Style style) {
  for_each_run(low, [&](auto first, auto count) {
    std::vector<Xy> outline(high.rend() - first - count, high.rend() - first);
    outline.insert(outline.end(), low.begin() + first, low.begin() + first + count);
    std::erase_if(outline, [](Xy point) { return !finite(point); });
    marks_ += fmt::format(R"(<path class="band {}" d="M{}z"/>)", style, path_through(outline));
  });
}

void Chart::dot(Xy point, Style style, std::string_view tip) {
  if (finite(point)) {
    const Xy at = place(point);
    marks_ += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)",
                          style, at.x, at.y, dot_radius_, html_text(tip));
  }
}

void Chart::box(Xy corner, Xy opposite, Style style, std::string_view tip) {
  if (finite(corner) && finite(opposite)) {
    const Xy a = place(corner);
    const Xy b = place(opposite);
    marks_ += fmt::format(
        R"(<path class="box {}" d="M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}z"><title>{}</title></path>)", style,
        a.x, a.y, b.x, b.y, a.x, html_text(tip));
  }
}

void Chart::heat(std::span<const double> shades, std::size_t side) {
  std::array<std::string, kShades + 1> paths;  // One path a shade is far smaller than one element a cell.
  for (std::size_t cell = 0; cell < shades.size(); ++cell) {
    if (shades[cell] > 0) {
      paths[std::ceil(std::min(shades[cell], 1.0) * kShades)] +=
          fmt::format("M{} {}h1v1h-1z", cell % side, cell / side);
    }
  }
  marks_ += fmt::format(R"svg(<g class="heat c0" transform="translate({} {}) scale({:.4f} {:.4f})">)svg",
                        left_, bottom_, (right() - left_) / side, (kTop - bottom_) / side);
  for (int shade = 1; shade <= kShades; ++shade) {
    marks_ += fmt::format(R"(<path opacity="{:.2f}" d="{}"/>)", 1.0 * shade / kShades, paths[shade]);
  }
  marks_ += "</g>";
}

void Chart::label(Xy point, std::string_view text) {
  if (finite(point)) {
    labels_ += text_at({place(point).x + 6, place(point).y + 4}, "label", text);
  }
}

void Chart::row_label(std::size_t row, std::string_view text) {
  labels_ += text_at({left_ + 4, place({x_.low, static_cast<double>(row)}).y - 10}, "label", shortened(text));
}

void Chart::vertical(double x, Style style) {
  std::vector<Xy> points;
  for (std::size_t row = 0; row < labelled_rows_; ++row) {
    points.insert(points.end(), {{x, row - 0.17}, {x, row + 0.32}, {x, NAN}});
  }
  line(points.empty() ? std::vector<Xy>{{x, y_.low}, {x, y_.high}} : points, style);
}

void Chart::horizontal(double y, Style style) { line({{{x_.low, y}, {x_.high, y}}}, style); }

void Chart::legend(Style style, std::string_view text) {
  legend_.push_back({std::string(style), std::string(text)});
}

void Chart::shade_legend(std::string_view lightest, std::string_view darkest) {
  legend_.push_back({std::string(kRamp), std::string(darkest), std::string(lightest)});
}

std::string Chart::axes() const {
  std::string grid;
  std::string texts;
  for (const Axis::Tick& tick : x_.ticks) {
    const double x = place({tick.value, y_.low}).x;
    grid += x_.grid ? fmt::format("M{:.1f} {}V{}", x, kTop, bottom_) : "";
    texts += text_at({x, bottom_ + 16}, "middle", tick.label);
  }
  for (const Axis::Tick& section : x_.sections) {
    const double x = place({section.value, y_.low}).x;
    const double y = height() - kFoot + 16;
    // The line breaks where it would cross a tick's label.
    grid += fmt::format("M{:.1f} {}V{}M{:.1f} {}v14", x, kTop, bottom_, x, y - 11);
    const double last = right() + kRightMargin + kPadding - kCharacter * columns_of(section.label);
    texts += x <= last ? text_at({x + 4, y}, "label", section.label) : "";
  }
  for (const Axis::Tick& tick : y_.ticks) {
    const double y = place({x_.low, tick.value}).y;
    grid += y_.grid ? fmt::format("M{} {:.1f}H{}", left_, y, right()) : "";
    texts += text_at({left_ - 6, y + 4}, "end", tick.label);
  }
  return fmt::format(R"(<path class="grid" d="{}M{} {}H{}"/>)", grid, left_, bottom_, right()) + texts +
         text_at({(left_ + right()) / 2, height() - 6}, "middle", x_.title) +
         text_at({0, 11}, "start", y_.title);
}

Figures Chart::figure(std::string title, std::string caption) const {
  return {{*this, std::move(title), std::move(caption)}};
}

std::string Chart::html(std::string_view title, std::string_view caption) const {
  const double top = y_.title.empty() ? kTop - 4 : 0;
  std::string legend;
  for (const Key& key : legend_) {
    legend += fmt::format(R"(<li>{}<i class="{}"></i>{}</li>)", html_text(key.before), key.style,
                          html_text(key.text));
  }
  return fmt::format(
      R"(<figure><h3>{0}</h3><svg viewBox="0 {1} {2} {3}" role="img" aria-label="{0}">{4}{5}{6}</svg>)"
      "<ul class=\"legend\">{7}</ul><figcaption>{8}</figcaption></figure>\n",
      html_text(title), top, right() + kRightMargin, height() - top, axes(), marks_, labels_, legend,
      html_text(caption));
}

Panel Chart::panel(std::string_view title, std::span<const std::string> caption) const {
  const double width = right() + kRightMargin;
  std::string elements;
  Xy at{0, 0};
  const auto write = [&](std::string_view text, Style style, double character) {
    for (const std::string& line : wrapped(text, width / character)) {
      at.y += kLineHeight;
      elements += text_at({0, at.y}, style, line);
    }
  };
  write(title, "title", kTitleCharacter);
  at.y += 10;
  elements +=
      fmt::format(R"svg(<g transform="translate(0 {})">{}{}{}</g>)svg", at.y, axes(), marks_, labels_);
  at.y += height() + kLineHeight;
  for (const Key& key : legend_) {
    const std::string text = shortened(key.text);
    const double before = key.before.empty() ? 0 : kCharacter * columns_of(key.before) + 6;
    const double length = before + kSwatch + 6 + kCharacter * columns_of(text);
    if (at.x > 0 && at.x + length > width) {
      at = {0, at.y + kLineHeight};
    }
    elements += (key.before.empty() ? "" : text_at(at, "label", key.before)) +
                swatch({at.x + before, at.y}, key.style) +
                text_at({at.x + before + kSwatch + 6, at.y}, "label", text);
    at.x += length + kPadding;
  }
  at.y += 5;
  for (const std::string& paragraph : caption) {
    write(paragraph, "start", kCharacter);
  }
  return {std::string(title), elements, width, at.y + 4};
}

}  // namespace heliocast::report
