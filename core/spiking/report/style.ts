export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --ink: #161b26; --soft: #5b6474; --rule: #e4e7ec; --well: #f3f5f8;
  --c0: #2563eb; --c1: #d9640b; --c2: #0d9488; --c3: #9333ea; --c4: #db2777; --c5: #65830d;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0e1117; --card: #171c26; --ink: #e8ebf1; --soft: #9aa4b5; --rule: #293040; --well: #1d2330;
    --c0: #6ea8ff; --c1: #fba85c; --c2: #3ed6c2; --c3: #c58cff; --c4: #f77fb9; --c5: #b4d957;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.55 system-ui, sans-serif; }
main { max-width: 1080px; margin: 0 auto; padding: 48px 20px; display: grid; gap: 16px; grid-template-columns: minmax(0, 1fr); }
h1, h2, h3, p, figure, dl, dd, pre { margin: 0; }
h1 { font-size: 32px; line-height: 1.2; letter-spacing: -0.02em; margin: 4px 0; }
h2 { font-size: 19px; letter-spacing: -0.01em; margin-top: 24px; }
h3, summary { font-size: 15px; font-weight: 600; }
summary { cursor: pointer; }
code, pre { font: 13px/1.55 ui-monospace, monospace; overflow-wrap: anywhere; }
header { margin-bottom: 12px; }
.eyebrow { color: var(--c0); font-size: 12px; font-weight: 600; letter-spacing: 0.08em; text-transform: uppercase; }
.note, .legend, dt, th { color: var(--soft); font-size: 13px; font-weight: 400; }
.card { background: var(--card); border: 1px solid var(--rule); border-radius: 12px; padding: 16px 20px; min-width: 0; overflow-wrap: break-word; break-inside: avoid; }
.card > * + * { margin-top: 8px; }
.tiles, .pair { display: grid; gap: 16px; }
.tiles { grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); }
.tiles .card > * { margin: 0; }
.pair { grid-template-columns: repeat(auto-fit, minmax(min(100%, 400px), 1fr)); }
.lopsided { display: flex; flex-wrap: wrap; gap: 16px; }
.lopsided > :first-child { flex: 3 1 600px; }
.lopsided > * { flex: 1 1 260px; }
.value { font-size: 30px; font-weight: 650; letter-spacing: -0.02em; line-height: 1.35; }
.tiles > :first-child .value { color: var(--c0); }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 16px 7px 0; text-align: left; }
th:last-child, td:last-child { padding-right: 0; }
td { border-top: 1px solid var(--rule); }
.figure { text-align: right; white-space: nowrap; }
.matrix { border-collapse: separate; border-spacing: 2px; width: auto; margin: 0 auto; font-size: 13px; }
.matrix td { width: 46px; min-width: 26px; height: 30px; padding: 0; border: 0; border-radius: 4px; text-align: center; background: var(--well); }
.matrix th { padding: 0 8px; text-align: right; white-space: nowrap; max-width: 140px; overflow: hidden; text-overflow: ellipsis; }
.matrix [scope="col"] { padding: 0 0 4px; text-align: center; vertical-align: bottom; }
.many td { height: 24px; min-width: 22px; font-size: 11px; }
.many th { font-size: 12px; }
.turned { display: inline-block; writing-mode: vertical-rl; rotate: 180deg; max-height: 110px; overflow: hidden; text-overflow: ellipsis; }
.matrix .hit { background: color-mix(in srgb, var(--c0) var(--strength), var(--well)); }
.matrix .miss { background: color-mix(in srgb, var(--c1) var(--strength), var(--well)); }
.strong { color: var(--card); font-weight: 600; }
figcaption, .legend { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 0 14px; }
.legend i { display: inline-block; width: 9px; height: 9px; margin-right: 6px; border-radius: 50%; background: currentColor; }
svg { display: block; width: 100%; overflow: visible; }
svg text { fill: var(--soft); font-size: 11.5px; text-anchor: middle; }
svg .end { text-anchor: end; }
.rule { stroke: var(--rule); }
.best { stroke: var(--soft); stroke-dasharray: 3 4; }
.series polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; }
.series circle { fill: currentColor; stroke: transparent; stroke-width: 12; }
.c0 { color: var(--c0); } .c1 { color: var(--c1); } .c2 { color: var(--c2); }
.c3 { color: var(--c3); } .c4 { color: var(--c4); } .c5 { color: var(--c5); }
`;
