#include "analysis/page.hpp"

#include <format>

#include "analysis/embedded.hpp"
#include "analysis/scores/remarks.hpp"
#include "analysis/tables/escape.hpp"
#include "analysis/tables/fitting.hpp"
#include "common/json.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

// Vega compiles its expressions, hence the eval. No source of anything is a URL.
constexpr std::string_view policy =
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data:";

std::string notes_html(const Words& notes) {
  std::string html;
  for (const std::string& note : notes) html += "<p class=note>" + html_text(note) + "</p>\n";
  return html;
}

std::string json_script(std::string_view kind, std::string_view json) {
  std::string html = std::format("<script class={} type=application/json>", kind);
  // In JSON a < stands only within a string, where this means the same and cannot end the script.
  for (const char c : json) html += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return html + "</script>";
}

std::string run_link(const Run& run) { return std::format("<a href=\"#run:{0}\">{0}</a>", html_text(run.id)); }

std::string rows_html(const Table& table, const std::vector<std::vector<TableCell>>& rows) {
  std::string html;
  for (const auto& row : rows) {
    html += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      std::string text = html_text(row[i].text);
      if (row[i].is_bold) text = "<b>" + text + "</b>";
      if (row[i].entry >= 0) text = std::format("<a href=\"#{}:{}\">{}</a>", table.name, row[i].entry, text);
      if (!row[i].mark.empty()) text += "<sup>" + row[i].mark + "</sup>";
      html += (i < table.text_columns ? "<td class=text>" : "<td>") + text;
    }
    html += "\n";
  }
  return html;
}

std::string table_html(const Table& table) {
  std::string html = "<table class=scores><thead>\n";
  for (std::size_t level = 0; level < table.headings.front().size(); ++level) {
    html += "<tr>";
    for (const Span& span : spans_at(table, level)) {
      const std::string attribute = span.count > 1                    ? std::format(" colspan={}", span.count)
                                    : span.first < table.text_columns ? " class=text"
                                                                      : "";
      html += std::format("<th{}>{}</th>", attribute, html_text(span.text));
    }
  }
  html += "\n<tbody>\n" + rows_html(table, table.rows);
  if (!table.footer.empty()) html += "<tfoot>\n" + rows_html(table, table.footer);
  return html + "</table>\n";
}

std::string entry_html(const Entry& entry, const Summary& summary, const Item& item) {
  const auto number = [&](double value) { return shown_number(value, entry.at.at("metric"), item); };
  const Statistics& all = entry.statistics;
  std::string html = std::format("<p><b>{}</b><br>{} counted", html_text(describe(entry.at, summary.dimensions)),
                                 count_of(all.count, "run"));
  if (all.count > 1) {
    html += std::format("; range {} to {}; 95% interval {} to {}", number(all.least), number(all.most), number(all.low),
                        number(all.high));
  }
  html += "<ul>\n";
  for (const Sample& sample : entry.samples) {
    const Run& run = *sample.cell->run;
    html += std::format("<li>{}: <b>{}</b>{}, run {}, {}\n", html_text(sample.replicate), number(sample.measured.value),
                        sample.moment ? " at " + sample.moment->name() : "", run_link(run),
                        html_text(state_of(run) + (sample.collapse.empty() ? "" : ", " + sample.collapse)));
  }
  return html + "</ul>";
}

std::string indented(const std::string& text) {
  const Json json = Json::parse(text, nullptr, false);
  return html_text(json.is_discarded() ? text : json_text(json, 2));
}

std::string runs_html(const Sweep& sweep) {
  std::map<const Run*, Words> cells_of_run;
  std::string html = "<h2 id=\":runs\">Runs</h2>\n";
  for (const ResultsFile& file : sweep.files())
    html += std::format("<details><summary>{}</summary><pre>{}</pre></details>\n",
                        html_text(trim("The job " + file.name)), html_text(file.reader.job()));
  html += "<details><summary>" + count_of(sweep.cells().size(), "cell") + "</summary><ul>\n";
  for (const Cell& cell : sweep.cells()) {
    const std::string axes = html_text(describe(cell.axes, sweep.axes()));
    cells_of_run[cell.run].push_back(axes);
    html += std::format("<li>{} {}, {}\n", axes, run_link(*cell.run), state_of(*cell.run));
  }
  html += "</ul></details>\n";
  for (const auto& [id, run] : sweep.runs()) {
    html += std::format(
        "<div class=revealed id=\"run:{0}\"><p><b>Run {0}</b>, {1}<br>{2}<p>Settings<pre>{3}</pre>"
        "<p>Provenance<pre>{4}</pre></div>\n",
        html_text(id), state_of(run), join(cells_of_run[&run], "<br>"), indented(run.spec), indented(run.provenance));
  }
  return html;
}

}  // namespace

void Page::add_heading(const std::string& name, const std::string& title) {
  contents_ += std::format("<a href=\"#{0}\">{0}</a> ", name);
  body_ += std::format("<h2 id=\"{}\">{}</h2>\n", name, html_text(title));
}

void Page::add_table(const Table& table, const Summary* summary, const Item& item) {
  add_heading(table.name, table.title);
  constexpr std::size_t letters_in_a_window = 150;
  for (const Table& part : split_by_width(table, letters_in_a_window)) body_ += table_html(part);
  body_ += notes_html(table.notes);
  for (const Footnote& note : table.footnotes) {
    body_ += std::format("<p class=note><sup>{}</sup> {}</p>\n", note.mark, html_text(note.text));
  }
  for (std::size_t i = 0; summary != nullptr && i < summary->entries.size(); ++i) {
    body_ += std::format("<div class=revealed id=\"{}:{}\">{}</div>\n", table.name, i,
                         entry_html(summary->entries[i], *summary, item));
  }
}

void Page::add_figure(const Figure& figure) {
  add_heading(figure.name, figure.title);
  body_ +=
      "<div class=wide><div></div>" + json_script("spec", figure.page_spec) + "</div>\n" + notes_html(figure.notes);
  if (figure.remarks.empty()) return;
  body_ += "<details><summary class=note>Those points</summary>" + notes_html(figure.remarks) + "</details>\n";
}

void Page::add_error_rows(const std::string& json) {
  body_ +=
      "<div class=rows><p><select aria-label=List></select> <input type=search placeholder=Search aria-label=Search> "
      "<output></output>"
      "<table><thead><tr><th>id<th>text_a<th>text_b<th>label<th>wrong prediction<th>runs "
      "wrong<tbody></table><button>More rows</button>" +
      json_script("errors", json) + "</div>\n";
}

void Page::add_gap(const std::string& name, const std::string& title, const Words& reasons) {
  add_heading(name, title);
  body_ += notes_html(reasons);
}

std::string Page::html(const std::string& title, const Sweep& sweep, const Words& notes,
                       const std::string& javascript) const {
  std::string html = std::format(
      "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
      "<meta http-equiv=Content-Security-Policy content=\"{0}\">\n"
      "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n<link rel=icon href=\"data:,\">\n"
      "<title>{1}</title>\n<style>\n{2}</style>\n<h1>{1}</h1>\n{3}<nav>{4}<a href=\"#:runs\">runs</a></nav>\n",
      policy, html_text(title), page_style, notes_html(notes), contents_);
  html += body_ + runs_html(sweep);
  if (!javascript.empty()) html += "<script>" + javascript + "</script>\n";
  html += std::format("<script>\n{}{}</script>\n", page_script, errors_script);
  return html + "</html>\n";
}

}  // namespace sweepmap::analysis
