import { expect } from 'chai';
import { drawChart } from '../../../src/observe/report/html/chart.ts';

describe('a chart', () => {
  it('shows any name as text', async () => {
    const names = ['constructor', 'toString', '__proto__', 'if', 'datum', 'a.b[0]', '"\\', '<b>'];
    const svg = await drawChart({
      data: { values: names.map((name) => ({ name })) },
      mark: 'bar',
      encoding: { color: { field: 'name', type: 'nominal', sort: names } },
    });
    const labels = Array.from(svg.source.matchAll(/<text[^>]*>(.*?)<\/text>/g), ([, label]) => label);
    expect(labels).to.have.members(names.with(-1, '&lt;b&gt;'));
  });
});
