import { WAVEFRONT_LANES } from '../../../isa/target.ts';
import { formatCount } from '../../format.ts';
import type { KernelGroup } from '../kernel-groups.ts';
import type { Report } from '../report.ts';
import { countOf, whyMemoryIsUnknown } from '../roles.ts';
import { drawChart } from './chart.ts';
import { note, section, type Markup } from './markup.ts';

const SIMD_LANES = 16;
const MOST_POINTS = 9;

/** Of one GPU, since the part of a launch that each GPU ran has its own time. */
export async function rooflineSection(report: Report, groups: readonly KernelGroup[]): Promise<Markup | undefined> {
  const { device } = report;
  const doubt = whyMemoryIsUnknown(report);
  if (doubt) return section('roofline', 'Roofline', note(`There is none, since ${doubt}.`));
  const peak = (device.computeUnits * device.simdsPerCu * SIMD_LANES * device.clockHz) / 1e9;
  const bandwidth = device.memoryBytesPerSecond / 1e9;
  const points = groups.slice(0, MOST_POINTS).flatMap(({ label, gpuNs, stats }) => {
    const operations = WAVEFRONT_LANES * countOf(report, 'compute-unit', 'vectorInstructions', stats);
    const intensity = operations / Math.max(countOf(report, 'memory', 'bytes', stats) || 0, 1);
    return operations > 0 && gpuNs > 0 ? [{ kernel: label, intensity, rate: operations / gpuNs }] : [];
  });
  if (points.length === 0 || bandwidth === 0) return undefined;
  const ridge = peak / bandwidth;
  const intensities = [ridge, ...points.map(({ intensity }) => intensity)];
  const [left, right] = [Math.min(...intensities) / 10, Math.max(...intensities) * 10];
  const roof = [left, ridge, right].map((intensity) => ({ intensity, rate: Math.min(peak, intensity * bandwidth) }));
  const axis = { format: '~s', tickCount: 5 };
  const chart = await drawChart({
    width: 420,
    height: 230,
    encoding: {
      x: {
        field: 'intensity',
        type: 'quantitative',
        title: 'Lane operations per byte of DRAM traffic',
        scale: { type: 'log', nice: false },
        axis: { ...axis, format: ',~g' },
      },
      y: {
        field: 'rate',
        type: 'quantitative',
        title: 'Lane operations per ns',
        scale: { type: 'log', nice: false, padding: 16 },
        axis,
      },
    },
    layer: [
      { data: { values: roof }, mark: { type: 'line', color: '#3c4450' } },
      {
        data: { values: points },
        mark: { type: 'point', filled: true, size: 110, opacity: 1 },
        encoding: { color: { field: 'kernel', type: 'nominal', sort: points.map(({ kernel }) => kernel) } },
      },
    ],
  });
  const method = 'Each vector instruction counts as 64 operations, and the roof is one for each SIMD lane and cycle.';
  return section(
    'roofline',
    'Roofline',
    chart,
    note(method),
    device.gpus > 1 && note('The roof and the rates are those of one GPU.'),
    points.length < groups.length &&
      note(
        `It shows ${points.length} of ${formatCount(groups.length)} kernels: the longest that were timed and have vector instructions.`,
      ),
  );
}
