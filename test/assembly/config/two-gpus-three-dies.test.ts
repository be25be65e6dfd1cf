import { fileURLToPath } from 'node:url';
import { expect, use } from 'chai';
import { createSimulation } from 'gcnsim';
import { record, traceAssertions } from 'gcnsim/testing';
import { loadConfig } from '../../../src/assembly/config/load-config.ts';
import { packagePath } from '../../../src/base/package-root.ts';
import { builtIns } from '../../../src/built-ins.ts';

use(traceAssertions);

const file = fileURLToPath(new URL('two-gpus-three-dies.yaml', import.meta.url));

describe('a config of 2 GPUs with 3 dies each', () => {
  it('spreads the compute units and the L2 over the dies, and wires each die on its own', async () => {
    const { hierarchy, components, links } = await loadConfig(file, { builtIns });
    const perDie = (name) => hierarchy.instancesOf('die').map((die) => die.membersNamed(name).length);
    expect(perDie('cu')).to.deep.equal([3, 3, 2, 3, 3, 2]);
    expect(perDie('l1s')).to.deep.equal([2, 2, 1, 2, 2, 1]);
    expect(components.get('l2').instanceParameters.map(({ size }) => size / 1024)).to.deep.equal([342, 341, 341]);
    expect(['l1v', 'dram'].map((name) => components.get(name).frequencyHz)).to.deep.equal([1.5e9, 1e9]);
    const dies = ({ from, to }) => new Set([from, to].map(({ instance }) => instance.enclosing('die')).filter(Boolean));
    expect(links.filter((link) => dies(link).size > 1)).to.be.empty;
  });

  it('runs a kernel on all the dies of the second GPU, and leaves the first alone', async () => {
    const simulation = await createSimulation({ config: file });
    const trace = record(simulation);
    const host = simulation.createProcess();
    const module = await host.loadModule(packagePath('samples', 'vector-add', 'vector-add.gfx803.hsaco'));
    const values = Float32Array.from({ length: 512 }, (_, index) => index);
    const [a, b, sum] = [values, values, new Float32Array(512)].map((data) => host.upload(data, { gpu: 1 }));
    host.nullStream(1).launch(module.kernels[0], { grid: 512, workgroup: 64, args: [a, b, sum, 512] });
    expect(await sum.read()).to.deep.equal(values.map((value) => 2 * value));
    for (const die of [0, 1, 2]) {
      expect(trace).to.have.flow(`gpu1.l2[${die}] -> gpu1.fabric: Read kind=load`, 'gpu1.fabric -> gpu1.dram: Read');
    }
    expect(trace).not.to.have.messages('gpu0.cu -> *');
    expect(trace).to.answerEveryRequest();
  });
});
