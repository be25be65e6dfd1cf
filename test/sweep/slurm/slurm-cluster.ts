import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { userInfo } from 'node:os';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { missing, requireTool } from '../../support/tools.ts';
import { until } from '../study.ts';

/** Slurm resolves names only where an interface has an address other than 127.0.0.1. */
const START = `set -e
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo
munged --foreground --force --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" --pid-file=munge.pid --seed-file=munge.seed &
until [ -S munge.socket ]; do sleep 0.1; done
slurmctld -D &
slurmd -D &
wait`;

function configFor(folder: string) {
  const { username } = userInfo();
  return `ClusterName=test
SlurmctldHost=localhost
SlurmUser=${username}
SlurmdUser=${username}
AuthInfo=socket=${folder}/munge.socket
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/spool
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MaxArraySize=3
NodeName=localhost CPUs=2 RealMemory=4000
PartitionName=main Nodes=ALL Default=YES
PartitionName=other Nodes=ALL
`;
}

/** A cluster of one node for the enclosing `describe`, in namespaces of its own, so that it opens no port on the host. */
export function slurmCluster() {
  let daemons: ChildProcess | undefined;
  // Before the folder's own hook, which removes the daemons' files.
  after(() => stop());
  const folder = scratchFolder();
  const env = () => ({ ...process.env, SLURM_CONF: folder.path('slurm.conf') });
  const inside = (command: string[]) => ['--target', String(daemons!.pid), '--net', '--uts', ...command];
  const run = (...command: string[]) =>
    spawnSync('nsenter', inside(command), { env: env(), encoding: 'utf8', timeout: 240_000 });

  before(async function () {
    for (const tool of ['unshare', 'nsenter', 'ip', 'munged', 'slurmctld', 'slurmd', 'sbatch']) requireTool(this, tool);
    if (spawnSync('unshare', ['--net', '--uts', 'true']).status !== 0) missing(this, 'The right to create namespaces');
    chmodSync(folder.write('munge.key', randomBytes(128)), 0o600);
    folder.write('slurm.conf', configFor(folder.path()));
    for (const name of ['state', 'spool']) mkdirSync(folder.path(name));
    daemons = spawn('unshare', ['--net', '--uts', 'sh', '-c', START], {
      cwd: folder.path(),
      env: env(),
      detached: true,
      stdio: 'ignore',
    });
    // Until the script has entered its namespaces, a client would look for a controller on the host.
    await until(() => existsSync(folder.path('munge.socket')));
    await until(() => run('sinfo', '--noheader', '--format=%T').stdout.startsWith('idle'));
  });

  const stop = async () => {
    if (!daemons) return;
    run('scancel', `--user=${userInfo().username}`);
    await until(() => run('squeue', '--noheader').stdout === '');
    process.kill(-daemons.pid!, 'SIGKILL');
    await once(daemons, 'exit');
  };
  return { run, start: (...command: string[]) => spawn('nsenter', inside(command), { env: env() }) };
}
