import { itRefuses } from './refusals.ts';
import { saxpyFolder } from './saxpy-folder.ts';

describe('gcnsim run with bad options', () => {
  const { folder, workload, run } = saxpyFolder();

  itRefuses(run, {
    'an unknown sample': [() => ['fri'], 'Did you mean "fir"?'],
    'an unknown parameter': [() => ['fir', '--param', 'tap=4'], 'Did you mean "taps"?'],
    'a size that the sample cannot take': [() => ['bitonic-sort', '--param', 'length=100'], 'not a power of two'],
    'a code object in place of a workload': [() => ['my kernels/k.hsaco'], 'k.hsaco', 'workload file'],
    'code for two GPUs': [() => [workload(), workload({ codeObject: 'vega.hsaco' }, 'v.json')], 'No GPU fits all'],
    'a report that not even root can write': [() => ['fir', '--report', '/proc/r.json'], 'cannot write the report'],
    'a program in place of a workload': [() => [process.execPath], 'gcnsim exec --'],
    'a config in place of a workload': [() => [folder.write('gpu.yaml', 'extends: r9nano')], 'with --config'],
    'a sweep in place of a workload': [() => [folder.write('all.yaml', 'workloads: [fir]')], 'gcnsim sweep'],
    'a report that cannot be written': [() => ['fir', '--report', 'missing/r.json'], 'cannot write the report'],
    'a report over the workload': [() => [workload(), '--report', workload()], 'would overwrite an input'],
    'slowdowns without time': [() => ['fir', 'aes', '--slowdown'], 'Use --mode timing'],
    'a filter without a trace': [() => ['fir', '--trace-type', 'Read'], 'Add --trace FILE'],
    'a config with no GPU': [() => ['fir', '--set', 'gpus=0'], 'Set gpus=1'],
    'an unknown mode': [() => ['fir', '--mode', 'fast'], 'timing, functional'],
  });
});
