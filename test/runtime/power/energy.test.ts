import { expect } from 'chai';
import { definePolicy, ReplacementPolicy, statistic } from '../../../src/component.ts';
import type { KernelReport, Report } from '../../../src/index.ts';
import { start } from '../../support/simulate.ts';
import { BOARD_WATTS, INSTRUCTION_JOULES, LEAKAGE_WATTS, secondsOf, seriesJoules, startPriced } from './priced.ts';

const IDLE_WATTS = LEAKAGE_WATTS + BOARD_WATTS;
const expectJoules = (actual: number | undefined, expected: number) =>
  expect(actual).to.be.closeTo(expected, 1e-9 * expected);
const aloneJoules = (kernel: KernelReport) => kernel.instructions * INSTRUCTION_JOULES + IDLE_WATTS * secondsOf(kernel);

/** One launch for each entry of `steps`. */
async function churn(options: Parameters<typeof startPriced>[0], steps: number[], inParallel = false): Promise<Report> {
  const { simulation, host, kernels } = await startPriced(options);
  for (const count of steps) {
    const stream = inParallel ? host.createStream() : host;
    stream.launch(kernels.churn, { grid: 128, workgroup: 64, args: [host.allocate('u32', 128), count] });
  }
  await host.synchronize().catch((error) => expect(error.name).to.equal('MeasurementComplete'));
  const report = simulation.report();
  simulation.close();
  return report;
}

describe('energy', () => {
  it('is the events at their prices, and the static power over the time', async () => {
    const report = await churn({ set: { gpus: 2 } }, [100, 300]);
    const [dynamicJoules, seconds] = [report.instructions * INSTRUCTION_JOULES, report.simulatedNs / 1e9];
    expectJoules(report.energyJoules, dynamicJoules + 2 * IDLE_WATTS * seconds);
    expectJoules(report.energy!.components.cu.dynamicJoules, dynamicJoules);
    expectJoules(report.energy!.components.power.joules, 2 * BOARD_WATTS * seconds);
    for (const kernel of report.kernels) expectJoules(kernel.energyJoules, aloneJoules(kernel));
    expectJoules(seriesJoules(report), report.energyJoules!);
    for (const watts of report.energy!.series.gpus[1].watts) expect(watts).to.be.closeTo(IDLE_WATTS, 1e-9);
  });

  it('follows the square of the voltage for events and clocks, and the voltage for leakage', async () => {
    const set = { 'power.domains.core.frequency': '500MHz', 'cu.energy.cycle': '4nJ' };
    const { instructions, simulatedNs, energy } = await churn({ set }, [100]);
    expectJoules(energy!.dynamicJoules, (instructions * INSTRUCTION_JOULES) / 4);
    const clockWatts = (2 * 4e-9 * 500e6) / 4;
    expectJoules(energy!.staticJoules, ((LEAKAGE_WATTS / 2 + clockWatts + BOARD_WATTS) * simulatedNs) / 1e9);
  });

  it('of kernels that overlap is their own events, and equal parts of the static energy meanwhile', async () => {
    const [long, short] = (await churn({}, [900, 200], true)).kernels;
    expect(short.endNs).to.be.below(long.endNs);
    const halfJoules = (IDLE_WATTS * secondsOf(short)) / 2;
    for (const kernel of [long, short]) expectJoules(kernel.energyJoules, aloneJoules(kernel) - halfJoules);
  });

  it('covers only a measurement window', async () => {
    const report = await churn({ warmupInstructions: 1500, measureInstructions: 1000 }, [100, 900]);
    const { instructions, timedNs } = report.measurement!;
    expectJoules(report.energyJoules, instructions * INSTRUCTION_JOULES + (IDLE_WATTS * timedNs) / 1e9);
    expect(report.kernels[0].energyJoules).to.equal(undefined);
    expectJoules(report.kernels[1].energyJoules, report.energyJoules!);
    expectJoules(seriesJoules(report), report.energyJoules!);
  });

  it('covers only the timed kernels of a run that fast-forwards', async () => {
    const report = await churn({ timeKernels: [2], warmKernels: 1, set: { gpus: 2 } }, [100, 200, 300, 100]);
    const { energyJoules, kernels } = report;
    expect(kernels.map((kernel) => kernel.energyJoules === undefined)).to.deep.equal([true, true, false, true]);
    const expected = aloneJoules(kernels[2]) + IDLE_WATTS * secondsOf(kernels[2]);
    expectJoules(energyJoules, expected);
    expectJoules(seriesJoules(report), expected);
    const { watts, intervalNs } = report.energy!.series;
    expect(Math.max(...watts.slice(0, Math.floor(kernels[2].startNs / intervalNs)))).to.equal(0);
  });

  it('includes the launches that sampling estimates', async () => {
    const report = await churn({ sampleEvery: 9 }, [50, 50, 50, 80]);
    expect(report.kernels[3].estimated).to.equal(true);
    expectJoules(report.kernels[3].energyJoules, aloneJoules(report.kernels[3]));
    const expected = report.instructions * INSTRUCTION_JOULES + (IDLE_WATTS * report.simulatedNs) / 1e9;
    expectJoules(report.energyJoules, expected);
    expectJoules(seriesJoules(report), expected);
  });

  it("includes what a plugin's policy declares, at the config's values", async () => {
    const table = definePolicy(ReplacementPolicy, {
      name: 'table',
      description: '',
      statistics: { touches: statistic.counter('') },
      energy: { touches: '1pJ', static: '250mW' },
      create: (_, { statistics }) => ({ touch: () => statistics.touches.add(), victim: () => 0 }),
    });
    const { stats, energy, simulatedNs } = await churn({ bindings: { 'l1i.replacement': table } }, [10]);
    expect(stats['l1i.replacement.touches']).to.be.above(0);
    expectJoules(energy!.components.l1i.joules, stats['l1i.replacement.touches'] * 1e-12 + (0.25 * simulatedNs) / 1e9);
  });

  it('has a bounded series, however long the host waits', async () => {
    const { simulation, host } = await startPriced();
    await host.sleep(5e9);
    const { energyJoules, energy } = simulation.report();
    simulation.close();
    expect(energyJoules).to.be.closeTo(5 * IDLE_WATTS, 1e-5);
    expect(energy!.series.watts.length).to.be.within(64, 128);
  });

  it('comes from the defaults in a config with no power manager, which the report says', async () => {
    const { simulation, host, kernels } = await start({ config: 'test/compatibility/0.1.0/written/config.yaml' });
    host.launch(kernels.empty, { grid: 64, workgroup: 64 });
    await host.synchronize();
    const { energy } = simulation.report();
    simulation.close();
    expect(energy!.basis).to.equal('defaults');
    expect(energy!.notes.join()).to.include('no power manager');
    expect(Math.min(energy!.dynamicJoules, energy!.staticJoules)).to.be.above(0);
  });

  it('is absent in functional mode', async () => {
    const report = await churn({ mode: 'functional' }, [10]);
    for (const figures of [report, report.kernels[0]]) expect(figures).not.to.have.property('energyJoules');
  });
});
