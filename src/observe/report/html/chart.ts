import type { TopLevelSpec } from 'vega-lite';
import { Markup } from './markup.ts';

const TEXT = '#3c4450';
const RULE = '#e3e6ea';

interface TextMetrics {
  width(item: { fontSize: number }, text: unknown): number;
}

const config: TopLevelSpec['config'] = {
  font: 'system-ui, sans-serif',
  background: 'transparent',
  aria: false,
  view: { stroke: null },
  axis: {
    labelColor: TEXT,
    titleColor: TEXT,
    labelFontSize: 11,
    labelLimit: 300,
    titleFontWeight: 'normal',
    gridColor: RULE,
  },
  legend: { labelColor: TEXT, labelFontSize: 11, labelLimit: 260, title: null, orient: 'bottom', columns: 3 },
  mark: { color: '#4c78a8' },
};

/** Vega's parser takes text for a keyword if this object has it, as it has a kernel named `constructor`. */
const KEYWORDS = { if: true };
/** Added to such text while it is drawn. It has no width. */
const GUARD = '\u2060';

function withGuardedNames(spec: TopLevelSpec): TopLevelSpec {
  const guard = (_: string, value: unknown): unknown =>
    typeof value === 'string' && value in KEYWORDS ? value + GUARD : value;
  return JSON.parse(JSON.stringify(spec, guard)) as TopLevelSpec;
}

/** As SVG, so that the page needs no script. */
export async function drawChart(spec: TopLevelSpec): Promise<Markup> {
  // Vega awaits at its top level, so the command line's script can reach it only through `import()`.
  const [vega, { compile }] = await Promise.all([import('vega'), import('vega-lite')]);
  // Without a canvas Vega guesses that text is a third wider than it is, and cuts labels short.
  const { textMetrics } = vega as unknown as { textMetrics: TextMetrics };
  textMetrics.width = ({ fontSize }, text): number => 0.6 * fontSize * String(text).length;
  const view = new vega.View(vega.parse(compile({ ...withGuardedNames(spec), config }).spec), { renderer: 'none' });
  return new Markup((await view.toSVG()).replaceAll(GUARD, ''));
}
