import { formatCount } from '../../format.ts';
import { kernelLabel } from '../kernel-groups.ts';
import type { KernelReport, Report } from '../report.ts';
import { drawChart } from './chart.ts';
import { note, section, type Markup } from './markup.ts';

const WIDTH = 880;
const MOST_LANES = 32;
/** As many as the chart has colours, less one for the others. */
const MOST_NAMES = 9;

interface Bar {
  readonly lane: string;
  readonly kernel: string;
  readonly start: number;
  end: number;
}

function laneOf({ process, gpu, stream }: KernelReport, { processes, device }: Report): string {
  const owner = processes.length > 1 ? `${process}: ${processes[process].name}, ` : '';
  return `${owner}${device.gpus > 1 ? `GPU ${gpu}, ` : ''}stream ${stream}`;
}

export async function timelineSection(report: Report, namesByTime: readonly string[]): Promise<Markup> {
  const [unit, nsPerUnit] = report.simulatedNs >= 1e7 ? ['ms', 1e6] : ['µs', 1e3];
  const end = report.simulatedNs / nsPerUnit;
  const named = namesByTime.slice(0, MOST_NAMES);
  const lanes = new Map<string, Bar[]>();
  let sharesBars = false;
  for (const launch of report.kernels) {
    const lane = laneOf(launch, report);
    const label = kernelLabel(launch, report);
    const kernel = named.includes(label) ? label : '(others)';
    const bars = lanes.get(lane) ?? lanes.set(lane, []).get(lane)!;
    const last = bars.at(-1);
    // Launches within one pixel share a bar, so the page does not grow with their number.
    if (last && launch.endNs / nsPerUnit - last.start < end / WIDTH) {
      last.end = launch.endNs / nsPerUnit;
      sharesBars = true;
    } else bars.push({ lane, kernel, start: launch.startNs / nsPerUnit, end: launch.endNs / nsPerUnit });
  }
  const chart = await drawChart({
    width: WIDTH,
    height: { step: 26 },
    data: { values: [...lanes.values()].slice(0, MOST_LANES).flat() },
    mark: 'bar',
    encoding: {
      x: {
        field: 'start',
        type: 'quantitative',
        title: `Simulated time (${unit})`,
        scale: { domain: [0, end], nice: false },
        axis: { tickCount: 10 },
      },
      x2: { field: 'end' },
      y: { field: 'lane', type: 'nominal', title: null, sort: null },
      color: { field: 'kernel', type: 'nominal', sort: named },
    },
  });
  const hidden = lanes.size - MOST_LANES;
  return section(
    'timeline',
    'Kernels over time',
    chart,
    sharesBars && note('Launches within one pixel share a bar, which has the colour of the first.'),
    namesByTime.length > named.length && note(`Only the ${MOST_NAMES} longest kernels have a colour of their own.`),
    report.kernels.some(({ mode, estimated }) => mode === 'functional' && !estimated) &&
      note('The bar of a launch that ran in functional mode counts its instructions, and is not a time.'),
    hidden > 0 && note(`${formatCount(hidden)} more streams are left out.`),
  );
}
