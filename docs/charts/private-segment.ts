// Draws docs/model/private-segment.svg: `npm run chart:private-segment`.
import { writeFileSync } from 'node:fs';
import { parse, View } from 'vega';
import { compile, type TopLevelSpec } from 'vega-lite';
import { createSimulation } from '../../src/index.ts';
import { createSampleJob, loadSample } from '../../src/jobs/sample-job.ts';

const COMPUTE_UNITS = 4;
/** Twice as many waves as the compute units have slots for. */
const WORK_ITEMS = 2 * COMPUTE_UNITS * 40 * 64;

type Settings = Readonly<Record<string, string | number>>;

interface Study {
  readonly title: string;
  readonly sample: string;
  readonly params: Settings;
  /** Values of `privateSegment`, by their label. */
  readonly variants: Readonly<Record<string, Settings>>;
}

interface Bar {
  readonly study: string;
  readonly variant: string;
  readonly home: string;
  readonly figure: string;
  readonly value: number;
}

const placements = {
  global: { placement: 'global' },
  lds: { placement: 'lds' },
  'lds, interleaved': { placement: 'lds', ldsLayout: 'interleaved' },
  registers: { placement: 'registers' },
};

const studies: readonly Study[] = [
  { title: 'private-array', sample: 'private-array', params: {}, variants: placements },
  { title: 'private-array, streams=1', sample: 'private-array', params: { streams: 1 }, variants: placements },
  { title: 'register-spill', sample: 'register-spill', params: {}, variants: placements },
  { title: 'recursion', sample: 'recursion', params: {}, variants: placements },
  {
    title: 'register-spill, squeezed=0',
    sample: 'register-spill',
    params: { squeezed: 0 },
    variants: {
      'no limit': {},
      'limit 32, lru': { registerLimit: 32 },
      'limit 32, keep-lowest': { registerLimit: 32, residency: 'keep-lowest' },
      'limit 32, lru, to lds': { registerLimit: 32, spillTo: 'lds' },
    },
  },
];

async function measure({ title, sample, params }: Study, variant: string, settings: Settings): Promise<Bar[]> {
  const set = Object.entries(settings).map(([key, value]) => `privateSegment.${key}=${value}`);
  const simulation = await createSimulation({ config: 'r9nano', set: [`cu.count=${COMPUTE_UNITS}`, ...set] });
  const job = createSampleJob(sample, await loadSample(sample), { ...params, length: WORK_ITEMS });
  const { mismatches } = await job.run(simulation.createProcess());
  if (mismatches.length > 0) throw new Error(`${title} is wrong under ${variant}: ${mismatches.join()}`);
  const { kernels, stats } = simulation.report();
  const [{ startNs, endNs, occupancy }] = kernels;
  const figures = {
    'Kernel time (µs)': (endNs - startNs) / 1000,
    'Waves per compute unit': occupancy.wavesPerCu,
    'Private L1V lines (thousands)': stats['l1v.privateAccesses'] / 1000,
    'LDS passes (thousands)': stats['lds.passes'] / 1000,
  };
  console.log(
    `${title}: ${variant}: ${Object.values(figures)
      .map((value) => value.toFixed(1))
      .join(', ')}`,
  );
  const home = String(settings.placement ?? settings.spillTo ?? (settings.registerLimit ? 'global' : 'registers'));
  return Object.entries(figures).map(([figure, value]) => ({ study: title, variant, home, figure, value }));
}

function chartOf(bars: readonly Bar[]): TopLevelSpec {
  const figures = [...new Set(bars.map(({ figure }) => figure))];
  return {
    background: 'white',
    spacing: 18,
    config: { view: { stroke: null }, title: { anchor: 'start' }, legend: { orient: 'bottom' } },
    vconcat: studies.map(({ title }) => ({
      title,
      data: { values: bars.filter(({ study }) => study === title) },
      facet: { column: { field: 'figure', sort: figures, title: null } },
      resolve: { scale: { x: 'independent' } },
      bounds: 'flush',
      spacing: 45,
      spec: {
        width: 135,
        encoding: {
          y: { field: 'variant', sort: null, title: null, axis: { minExtent: 130, ticks: false, domain: false } },
          x: {
            field: 'value',
            type: 'quantitative',
            stack: null,
            axis: null,
            scale: { nice: false },
          },
        },
        layer: [
          { mark: 'bar', encoding: { color: { field: 'home', title: 'Where the data is' } } },
          { mark: { type: 'text', align: 'left', dx: 3 }, encoding: { text: { field: 'value', format: ',.0f' } } },
        ],
      },
    })),
  };
}

const bars: Bar[] = [];
for (const study of studies) {
  for (const [variant, settings] of Object.entries(study.variants))
    bars.push(...(await measure(study, variant, settings)));
}
const view = new View(parse(compile(chartOf(bars)).spec), { renderer: 'none' });
writeFileSync(new URL('../model/private-segment.svg', import.meta.url), await view.toSVG());
