#pragma once

#include <string_view>

namespace tipstaff::replay {

constexpr std::string_view report_style = R"css(
:root {
  color-scheme: light dark;
  --page: #f7f7f5; --card: #fff; --ink: #1c2024; --faint: #626a73; --line: #e1e3e6;
  --allow: #1a7f4b; --deny: #c62a2f; --ask: #9a6700; --taint: #8347b9; --untrusted: #1769aa;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #131517; --card: #1b1e21; --ink: #e8eaed; --faint: #9ba3ad; --line: #30353a;
    --allow: #4cc38a; --deny: #ff7b7f; --ask: #f0b429; --taint: #c39bf0; --untrusted: #6cb6ff;
  }
}
* { box-sizing: border-box; }
body { max-width: 76rem; margin: 0 auto; padding: 2rem 1.25rem; background: var(--page);
  color: var(--ink); font: 15px/1.45 system-ui, sans-serif; }
h1 { margin: 0; font-size: 1.6rem; }
h2 { margin: 2rem 0 .6rem; font-size: 1.05rem; }
p { margin: .3rem 0; }
code, pre, time { font: .86em ui-monospace, monospace; }
pre { margin: .3rem 0 0; white-space: pre-wrap; overflow-wrap: anywhere; }
.faint { color: var(--faint); }
.allow { --tone: var(--allow); } .deny { --tone: var(--deny); } .ask { --tone: var(--ask); }
.taint { --tone: var(--taint); } .untrusted { --tone: var(--untrusted); }
.card { padding: .75rem 1rem; background: var(--card); border: 1px solid var(--line);
  border-radius: 8px; overflow-x: auto; }
.banner { margin-top: 1rem; border-left: 5px solid var(--tone); }
.banner strong, .figures b, .tag { color: var(--tone, var(--ink)); }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(8rem, 1fr)); gap: .6rem;
  margin-top: .6rem; }
.figures b { display: block; font-size: 1.5rem; }
.tag { font-size: .8rem; font-weight: 600; white-space: nowrap; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: .35rem .9rem .35rem 0; text-align: left; vertical-align: baseline; }
th { color: var(--faint); font-size: .8rem; font-weight: 600; white-space: nowrap; }
td { border-top: 1px solid var(--line); white-space: nowrap; }
td.words { min-width: 14rem; white-space: normal; overflow-wrap: anywhere; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
tr:target { outline: 2px solid var(--ask); }
.lane { display: grid; grid-template-columns: 15rem minmax(24rem, 1fr); gap: 1rem;
  align-items: center; padding: .45rem 0; }
.lane + .lane { border-top: 1px solid var(--line); }
.who, .who div { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.axis { display: flex; justify-content: space-between; color: var(--faint); }
.track { position: relative; height: 3.1rem; }
.track > * { position: absolute; min-width: 4px; background: var(--tone); border-radius: 2px; }
.track .life { top: 0; height: 100%; background: var(--line); opacity: .45; }
.track .tick { top: .25rem; height: .95rem; }
.track .tick.deny { top: .1rem; height: 1.25rem; }
.track .hold { top: 1.5rem; height: .6rem; min-width: 10px; background: var(--ask);
  border-right: 5px solid var(--tone); }
.track .taint { top: 2.3rem; height: .3rem; }
.track .untrusted { top: 2.7rem; height: .3rem; }
.legend span { margin-right: 1rem; color: var(--faint); font-size: .85rem; white-space: nowrap; }
.legend span::before { content: ""; display: inline-block; width: .7rem; height: .7rem;
  margin-right: .35rem; background: var(--tone); border-radius: 2px; }
@media print { * { print-color-adjust: exact; } .card { overflow: visible; } }
)css";

}  // namespace tipstaff::replay
