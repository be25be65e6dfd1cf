import { kernelBytes } from '../../code-object/fixtures.ts';
import { itRefuses } from './refusals.ts';
import { saxpyFolder } from './saxpy-folder.ts';

describe('gcnsim run on bad input', () => {
  const { folder, workload, run } = saxpyFolder();
  const withCode = (bytes: string | Uint8Array) => {
    folder.write('my kernels/bad.hsaco', bytes);
    return [workload({ codeObject: 'bad.hsaco' })];
  };

  itRefuses(run, {
    'not an ELF file': [() => withCode('kernel void k() {}\n'), 'bad.hsaco', /not .*ELF/, /compile/i],
    'a truncated file': [
      () => withCode(kernelBytes('workload.gfx803').subarray(0, 900)),
      'bad.hsaco',
      'truncated',
      /again|rebuild|recompile/i,
    ],
    'the wrong target': [() => [workload(), '--config', 'mi50'], 'k.hsaco', 'gfx906', 'Use the config r9nano'],
    'an unknown kernel': [
      () => [workload({ launch: { kernel: 'saxpi' } })],
      'w.json:1:',
      'no kernel named "saxpi"',
      'Did you mean "saxpy"?',
    ],
    'too few arguments': [
      () => [workload({ launch: { args: ['x'] } })],
      'w.json:1:',
      'takes 3 arguments, not 1',
      'float',
    ],
    'an argument of the wrong type': [
      () => [workload({ launch: { args: ['x', 'y', { f64: 1 }] } })],
      'w.json:1:',
      'argument 3',
      '{ f32: VALUE }',
    ],
    'a config that never ends': [() => ['fir', '--config', '/dev/zero'], '/dev/zero', 'not a regular file'],
    'a code object that never ends': [() => [workload({ codeObject: '/dev/zero' })], 'not a regular file'],
    'an unknown config key': [
      () => ['fir', '--config', folder.write('c.yaml', 'extends: r9nano\ncomponents:\n  l1v: { sise: 32KiB }')],
      'c.yaml:3:10',
      'unknown key "sise"',
      'Did you mean "size"?',
    ],
  });
});
