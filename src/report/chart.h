#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/axis.h"

namespace heliocast::report {

struct Xy {
  double x;
  double y;
};

/// Classes of both style sheets in assets/: a colour, and perhaps `dashed` or `thin`. Never users' text.
using Style = std::string_view;

/// The colours that tell series apart. They repeat after eight.
Style series_style(std::size_t index);

/// A chart with its title, legend and caption, all in SVG.
struct Panel {
  std::string title;
  std::string elements;
  double width;
  double height;
};

/// A standalone file of `panels` from the top down. `kind` is the class of its root.
std::string svg_file(Style kind, std::span<const Panel> panels);

struct Figure;

/// One SVG chart. Marks take the axes' units, and points that are not finite are left out. All other strings
/// are plain text.
class Chart {
 public:
  Chart(Axis x, Axis y);
  /// A chart of `count` labelled rows.
  Chart(Axis x, std::size_t count);
  /// A chart of many close rows, labelled on their left if they are few enough.
  static Chart listing(Axis x, std::span<const std::string> labels);
  /// A chart for a file of its own: twice as wide, and with every point of its lines.
  static Chart wide(Axis x, Axis y);

  /// A gap in the points breaks the line.
  void line(std::span<const Xy> points, Style style);
  /// The area between two lines with the same x.
  void band(std::span<const Xy> low, std::span<const Xy> high, Style style);
  void dot(Xy point, Style style, std::string_view tip);
  void box(Xy corner, Xy opposite, Style style, std::string_view tip);
  /// A square grid over the whole plot, [row from `y.low`][column], with shades from 0 to 1.
  void heat(std::span<const double> shades, std::size_t side);
  void label(Xy point, std::string_view text);
  void row_label(std::size_t row, std::string_view text);
  /// In a chart of labelled rows, it breaks at each label.
  void vertical(double x, Style style);
  void horizontal(double y, Style style);

  void legend(Style style, std::string_view text);
  /// The key of heat(), from its lightest shade to its darkest.
  void shade_legend(std::string_view lightest, std::string_view darkest);

  /// A list of one figure.
  [[nodiscard]] std::vector<Figure> figure(std::string title, std::string caption) const;
  /// The chart as a `<figure>`.
  [[nodiscard]] std::string html(std::string_view title, std::string_view caption) const;
  /// The chart for svg_file(). Each paragraph of the caption starts a line.
  [[nodiscard]] Panel panel(std::string_view title, std::span<const std::string> caption) const;

 private:
  /// An entry of the legend.
  struct Key {
    std::string style;
    std::string text;
    std::string before;  ///< Only a ramp has text on its left.
  };

  [[nodiscard]] double right() const;
  [[nodiscard]] double height() const;
  [[nodiscard]] Xy place(Xy point) const;
  [[nodiscard]] std::string path_through(std::span<const Xy> points) const;
  [[nodiscard]] std::string axes() const;

  Axis x_;
  Axis y_;
  bool wide_ = false;
  std::size_t labelled_rows_ = 0;
  double dot_radius_ = 3.5;
  double left_;  ///< The plot's edges, in the SVG's units.
  double bottom_;
  std::string marks_;
  std::string labels_;  ///< Drawn over the marks.
  std::vector<Key> legend_;
};

/// A chart with its words, for a page or a file.
struct Figure {
  Chart chart;
  std::string title;
  std::string caption;
};

using Figures = std::vector<Figure>;

Figures operator+(Figures first, const Figures& second);

}  // namespace heliocast::report
