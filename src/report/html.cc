#include "report/html.h"

#include <absl/strings/str_replace.h>

namespace muster {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --paper: #fff; --ink: #1c2128; --faint: #5d6672; --rule: #dfe3e8; --panel: #f5f6f8;
  --accent: #2f66b3; --alert: #b4500a; --wait: #e6e9ed; }
@media screen and (prefers-color-scheme: dark) {
  :root { --paper: #14171c; --ink: #e4e8ee; --faint: #9aa4b1; --rule: #30363f; --panel: #1d2128; --accent: #77aaf0;
    --alert: #f2a45e; --wait: #2b313a; } }
.wait { --c: var(--wait) } .read { --c: #3b6fb6 } .decompress { --c: #8fbcea } .scan { --c: #27978b }
.compute { --c: #93c86c } .reduce { --c: #ebbd3f } .sort { --c: #ec8535 } .send { --c: #8d62b8 }
.receive { --c: #d6a9de } .spill { --c: #d0403f } .write { --c: #93664a } .accent { --c: var(--accent) }
.alert { --c: var(--alert) } .faint { --c: var(--faint) }
* { box-sizing: border-box; print-color-adjust: exact }
body { margin: 0 auto; max-width: 1040px; padding: 28px 20px 48px; background: var(--paper); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { font-size: 23px; margin: 0 0 10px } h2 { font-size: 16px; margin: 0 }
section { margin-top: 26px; break-inside: avoid; min-width: 0 }
p { margin: 2px 0 10px; color: var(--faint); font-size: 13.5px }
pre { margin: 0; padding: 9px 12px; max-height: 10em; overflow: auto; background: var(--panel); border-radius: 6px;
  white-space: pre-wrap; font: 12.5px/1.5 ui-monospace, monospace }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)); gap: 12px 18px; margin: 18px 0 0 }
.figures b { display: block; font-size: 21px; font-weight: 600 }
.figures span, .figures small { display: block; color: var(--faint); font-size: 12.5px }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)); gap: 0 32px }
.finding { margin-top: 8px; padding: 8px 12px; border-left: 3px solid var(--alert); background: var(--panel) }
.finding b { display: inline-block; color: var(--alert) } .finding b::first-letter { text-transform: uppercase }
.finding p { margin: 2px 0 0 }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin: 4px 0; font-size: 13px }
i { display: inline-block; width: 11px; height: 11px; margin-right: 6px; border-radius: 2px; background: var(--c);
  vertical-align: -1px }
table { width: 100%; border-collapse: collapse; font-size: 13.5px; font-variant-numeric: tabular-nums }
th, td { padding: 4px 0 4px 12px; border-bottom: 1px solid var(--rule); text-align: right }
td, .figures b { white-space: nowrap } th { overflow-wrap: normal } td.words { white-space: normal; min-width: 7em }
.table { overflow-x: auto } .share { width: 22% } .aside { margin-top: 12px } .best { font-weight: 600 } .account { color: var(--ink); font-size: 15px }
th { color: var(--faint); font-weight: 500 } tr > :first-child { padding-left: 0; text-align: left }
.bar { height: 8px; border-radius: 2px; background: var(--c) } .track { margin-top: 5px; background: var(--wait) }
.chart { padding: 16px 16px 40px } .chart > svg { display: block; width: 100% } svg { overflow: visible }
.tip { fill: transparent } .value { fill: var(--ink); font-size: 11px; paint-order: stroke; stroke: var(--paper); stroke-width: 3px }
text { fill: var(--faint); font-size: 12px; font-variant-numeric: tabular-nums }
.grid { stroke: var(--rule) } .area { fill: var(--c); shape-rendering: crispEdges } .blend { shape-rendering: auto }
.line, .guide { fill: none; stroke: var(--c); stroke-width: 2; stroke-linejoin: round; vector-effect: non-scaling-stroke }
.guide { stroke-width: 1.2; stroke-dasharray: 5 4 }
.dot { fill: var(--c); stroke: var(--c); stroke-width: 1.8 } .hollow { fill: var(--paper) }
@media (max-width: 640px) { .share { display: none } body { padding: 20px 12px } table { font-size: 12.5px } th, td { padding-left: 8px } }
@media print { pre { max-height: none } .table { overflow: visible } .pair { grid-template-columns: 1fr 1fr } section:has(table) { break-inside: auto }
  h2, h2 + p, .legend { break-after: avoid } tr, .finding, .figures { break-inside: avoid } }
)";

}  // namespace

std::string Html::Escaped(std::string_view text) {
  return absl::StrReplaceAll({text.data(), text.size()},
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string Page(std::string_view title, std::string_view command, const Html& body) {
  const Html head(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,"><title>{}</title>)",
                  title);
  const Html top = command.empty() ? Html("<h1>{}</h1>", title) : Html("<h1>{}</h1><pre>{}</pre>", title, command);
  return fmt::format("{}\n<style>{}</style></head>\n<body>{}\n{}</body></html>\n", head.text(), kStyle, top.text(),
                     body.text());
}

Html Section(std::string_view heading, std::string_view caption, const Html& content) {
  return Html("<section><h2>{}</h2><p>{}</p>{}</section>\n", heading, caption, content);
}

Html Table(const std::vector<std::string>& headings, const Html& rows) {
  Html head;
  for (const std::string& heading : headings)
    head += heading.empty() ? Html(R"(<th class="share">)") : Html("<th>{}", heading);
  return Html(R"(<div class="table"><table><tr>{}</tr>{}</table></div>)", head, rows);
}

Html Figure(std::string_view name, std::string_view value, std::string_view remark) {
  return Html("<div><span>{}</span><b>{}</b><small>{}</small></div>", name, value, remark);
}

}  // namespace muster
