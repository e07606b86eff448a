const [LABELS, PANEL, ROW, TOP] = [230, 230, 26, 34];

/** Bar charts side by side, as SVG. Each panel is a title and a map from name to value. Names that match are marked. */
export function barCharts(panels, marked) {
  const names = [...panels[0].values.keys()];
  const y = (row) => TOP + row * ROW;
  const parts = names.map(
    (name, row) => `<text x="${LABELS - 10}" y="${y(row) + 14}" text-anchor="end">${name}</text>`,
  );
  panels.forEach(({ title, values }, column) => {
    const [x, most] = [LABELS + column * PANEL, Math.max(...values.values())];
    parts.push(`<text x="${x}" y="20" font-weight="bold">${title}</text>`);
    [...values].forEach(([name, value], row) => {
      const width = Math.ceil((value / most) * (PANEL - 60));
      parts.push(
        `<rect x="${x}" y="${y(row)}" width="${width}" height="18" fill="${marked.test(name) ? '#1c64d8' : '#a8b0ba'}"/>`,
        `<text x="${x + width + 5}" y="${y(row) + 14}">${value.toFixed(value < 100 ? 1 : 0)}</text>`,
      );
    });
  });
  const size = `width="${LABELS + panels.length * PANEL}" height="${y(names.length) + 6}"`;
  const head = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13">`;
  return [head, `<rect ${size} fill="white"/>`, ...parts, '</svg>\n'].join('\n');
}
