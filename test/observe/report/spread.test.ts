import { expect } from 'chai';
import { formatKernelTable } from '../../../src/jobs/summary/kernel-table.ts';
import { formatDuration } from '../../../src/observe/format.ts';
import { compareReports } from '../../../src/observe/report/compare.ts';
import { reportToHtml } from '../../../src/observe/report/html/page.ts';
import { start } from '../../support/simulate.ts';

describe('the figures of a launch over several GPUs', () => {
  let report, spanNs;
  before(async () => {
    const { simulation, host, kernels } = await start({ timeKernels: [0], set: { gpus: 3, 'cu.count': 1 } });
    host.launch(kernels.iota, { grid: 1024, workgroup: 64, args: [host.allocate('u32', 1024), 0], gpus: 'all' });
    await host.exit();
    report = simulation.report();
    expect(report.kernels).to.have.length(3);
    spanNs = Math.max(...report.kernels.map((part) => part.endNs)) - report.kernels[0].startNs;
  });

  it('count it once in the report, from its first start to its last end', () => {
    const [{ kernels, kernelNs }] = report.processes;
    expect([kernels, report.fastForward.timedKernels]).to.deep.equal([1, 1]);
    expect(kernelNs).to.be.closeTo(spanNs, 1e-6);
    expect(report.fastForward.timedNs).to.be.closeTo(spanNs, 1e-6);
  });

  it('are one marked row in the summary and on the page', async () => {
    const [, ...rows] = formatKernelTable(report).map((line) => line.split(/ {2,}/));
    expect(rows.map(([name, launches, , time]) => [name, launches, time])).to.deep.equal([
      ['iota (over 3 GPUs)', '1', formatDuration(spanNs)],
    ]);
    const [row] = /iota \(over 3 GPUs\).*?<\/tr>/.exec(await reportToHtml(report));
    expect(row)
      .to.contain('>1<')
      .and.contain(`>${formatDuration(spanNs)}<`);
  });

  it('are compared so, also from a report of 0.1.0 that summed the parts', () => {
    const kernels = [0, 10, 20].map((startNs, gpu) => ({ ...report.kernels[gpu], startNs, endNs: startNs + 100 }));
    const stored = { ...report, kernels, fastForward: { timedKernels: 3, timedNs: 300 } };
    const { totals, kernelNs } = compareReports(stored, report);
    expect([totals[0].a, kernelNs[0].a, totals[2].a, totals[2].b]).to.deep.equal([120, 120, 1, 1]);
  });
});
