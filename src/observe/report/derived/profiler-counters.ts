import type { Target } from '../../../isa/target.ts';
import type { KernelReport, Report, Stats } from '../report.ts';
import { holdersOf } from '../roles.ts';

/** Statistics, each with the factor by which it enters a sum. */
type Terms = Readonly<Record<string, number>>;
type Formulas = Readonly<Record<string, Terms>>;

/** The L1 and the fabric move writes in pieces of this size, and so does the fabric's usual read. */
const PIECE_BYTES = 64;
/** The profiler counts matrix operations in units of this many. */
const MATRIX_UNIT = 512;

const sumOf = (...keys: string[]): Terms => Object.fromEntries(keys.map((key) => [key, 1]));

function instructionFormulas(cu: string): Formulas {
  const of = (...kinds: string[]): Terms => sumOf(...kinds.map((kind) => `${cu}.${kind}Instructions`));
  const floatOperations = Object.entries({ ADD: 'add', MUL: 'multiply', FMA: 'fma', TRANS: 'transcendental' });
  const floats = floatOperations.flatMap(([name, kind]) =>
    ['F16', 'F32', 'F64'].map((type) => [`SQ_INSTS_VALU_${name}_${type}`, of(kind + type)]),
  );
  const matrixTypes = Object.entries({ I8: 'I8', F8: 'Fp8', F16: 'F16', BF16: 'Bf16', F32: 'F32', F64: 'F64' });
  const matrices = matrixTypes.map(([name, type]) => [
    `SQ_INSTS_VALU_MFMA_MOPS_${name}`,
    { [`${cu}.matrixOperations${type}`]: 1 / MATRIX_UNIT },
  ]);
  return {
    SQ_INSTS: sumOf(`${cu}.instructions`),
    SQ_INSTS_VALU: of('vector'),
    SQ_INSTS_VALU_INT32: of('int32'),
    SQ_INSTS_VALU_INT64: of('int64'),
    SQ_INSTS_VALU_CVT: of('convert'),
    ...Object.fromEntries(floats),
    SQ_INSTS_MFMA: of('matrix'),
    ...Object.fromEntries(matrices),
    SQ_INSTS_SALU: of('scalar'),
    SQ_INSTS_SMEM: of('scalarMemory'),
    SQ_INSTS_LDS: of('lds'),
    SQ_INSTS_BRANCH: of('branch'),
    SQ_INSTS_SENDMSG: of('message'),
    SQ_INSTS_VMEM: of('vectorMemory'),
    SQ_INSTS_VMEM_RD: of('flatLoad', 'bufferLoad'),
    SQ_INSTS_VMEM_WR: of('flatStore', 'bufferStore', 'flatAtomic', 'bufferAtomic'),
    SQ_INSTS_FLAT: of('flatLoad', 'flatStore', 'flatAtomic'),
    TA_FLAT_WAVEFRONTS_sum: of('flatLoad', 'flatStore', 'flatAtomic'),
    TA_FLAT_READ_WAVEFRONTS_sum: of('flatLoad'),
    TA_FLAT_WRITE_WAVEFRONTS_sum: of('flatStore'),
    TA_FLAT_ATOMIC_WAVEFRONTS_sum: of('flatAtomic'),
    TA_BUFFER_WAVEFRONTS_sum: of('bufferLoad', 'bufferStore', 'bufferAtomic'),
    TA_BUFFER_READ_WAVEFRONTS_sum: of('bufferLoad'),
    TA_BUFFER_WRITE_WAVEFRONTS_sum: of('bufferStore'),
    TA_BUFFER_ATOMIC_WAVEFRONTS_sum: of('bufferAtomic'),
    SQ_WAVES: sumOf('dispatcher.waves'),
    SPI_CSN_NUM_THREADGROUPS: sumOf('dispatcher.workGroups'),
  };
}

/** These count the L2's tags. */
const tagFormulas: Formulas = {
  TCC_REQ_sum: sumOf('l2.reads', 'l2.writePieces', 'l2.atomics'),
  TCC_READ_sum: sumOf('l2.reads'),
  // Of the pieces that are written to a line, only the first can miss.
  TCC_HIT_sum: { 'l2.hits': 1, 'l2.writePieces': 1, 'l2.writeMisses': -1 },
  TCC_MISS_sum: sumOf('l2.misses', 'l2.writeMisses'),
  TCC_WRITEBACK_sum: sumOf('l2.writeBacks'),
};

/** The same for an L2 whose lines are the halves of the card's. Of a pair that comes together, only the first counts. */
const pairFormulas: Formulas = {
  TCC_REQ_sum: { ...tagFormulas.TCC_REQ_sum, 'l2.pairedReads': -1 },
  TCC_READ_sum: { ...tagFormulas.TCC_READ_sum, 'l2.pairedReads': -1 },
  TCC_HIT_sum: { ...tagFormulas.TCC_HIT_sum, 'l2.pairedReads': -1, 'l2.pairedMisses': 1 },
  TCC_MISS_sum: { ...tagFormulas.TCC_MISS_sum, 'l2.pairedMisses': -1 },
  TCC_WRITEBACK_sum: { ...tagFormulas.TCC_WRITEBACK_sum, 'l2.pairedWriteBacks': -1 },
};

function memoryFormulas(target: Target, l2LineBytes: number, countsPairs: boolean): Formulas {
  const tagBytes = target.cdna ? 2 * PIECE_BYTES : PIECE_BYTES;
  // gfx942 renamed the fabric's counters, and reads a whole line at once.
  const [fabric, readBytes] = target.cdna >= 3 ? ['TCC_EA0', tagBytes] : ['TCC_EA', PIECE_BYTES];
  const fabricReads = { 'l2.sentReads': Math.max(l2LineBytes / readBytes, 1) };
  return {
    SQC_DCACHE_REQ: sumOf('l1s.reads', 'l1s.writes', 'l1s.atomics'),
    SQC_DCACHE_MISSES: sumOf('l1s.misses'),
    TCP_TCC_READ_REQ_sum: sumOf('l1v.sentReads'),
    TCP_TCC_WRITE_REQ_sum: sumOf('l1v.sentWritePieces'),
    TCC_WRITE_sum: sumOf('l2.writePieces'),
    TCC_ATOMIC_sum: sumOf('l2.atomics'),
    ...(l2LineBytes === tagBytes && tagFormulas),
    ...(2 * l2LineBytes === tagBytes && countsPairs && pairFormulas),
    [`${fabric}_RDREQ_sum`]: fabricReads,
    ...(target.cdna >= 3 && l2LineBytes >= readBytes && { TCC_BUBBLE_sum: fabricReads }),
    [`${fabric}_WRREQ_sum`]: sumOf('l2.sentWritePieces'),
  };
}

/** Gives a function from statistics to counters, without any formula that needs a statistic which the run lacks. */
function evaluatorOf(formulas: Formulas, known: Stats): (stats: Stats) => Stats {
  const usable = Object.entries(formulas)
    .map(([name, terms]) => ({ name, terms: Object.entries(terms) }))
    .filter(({ terms }) => terms.every(([key]) => key in known));
  return (stats) => {
    const values = usable.map(({ name, terms }): [string, number] => [
      name,
      terms.reduce((sum, [key, factor]) => sum + factor * (stats[key] ?? 0), 0),
    ]);
    return Object.fromEntries(stats === known ? values : values.filter(([, value]) => value !== 0));
  };
}

/** Adds `counters`, under the names of AMD's profiler, to a timed run and its launches. */
export function withProfilerCounters(
  report: Report,
  target: Target,
  l2: Readonly<Record<string, unknown>> = {},
): Report {
  const instructions = instructionFormulas(holdersOf(report, 'compute-unit')[0]);
  const memory = memoryFormulas(
    target,
    typeof l2.lineSize === 'number' ? l2.lineSize : PIECE_BYTES,
    l2.countsPairs === true,
  );
  const countAll = evaluatorOf({ ...instructions, ...memory }, report.stats);
  // A launch that overlapped another has only some of the caches' statistics.
  const countInstructions = evaluatorOf(instructions, report.stats);
  const counters = countAll(report.stats);
  if (Object.keys(counters).length === 0) return report;
  const withCounters = (launch: KernelReport): KernelReport =>
    launch.mode === 'timing'
      ? { ...launch, counters: (launch.overlapped ? countInstructions : countAll)(launch.stats) }
      : launch;
  return { ...report, counters, kernels: report.kernels.map(withCounters) };
}
