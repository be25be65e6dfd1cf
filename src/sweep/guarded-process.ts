import { spawn, type ChildProcess } from 'node:child_process';
import type { Duplex } from 'node:stream';

/**
 * Waits until its input closes, which the kernel sees to however the supervisor dies, and then kills the session that
 * $1 leads. It is a process of its own because a run whose plugin loops notices nothing. A program such as `timeout`
 * starts another process group, which /proc reveals: after the name come the state, parent, group and session.
 */
const GUARD = `trap '' HUP INT TERM
leader=$1
read -r _
for file in /proc/[0-9]*/stat; do
  read -r line <"$file" || continue
  set -- \${line##*) }
  [ "$4" = "$leader" ] && [ "$3" != "$leader" ] && kill -s KILL -- "-$3"
done
kill -s KILL 0`;

/** Starts the guard, and then becomes the command. */
const STARTER = '/bin/sh -c "$0" guard $$ <&3 >/dev/null 2>&1 & exec "$@" 3<&-';

/** Starts a command in a session of its own, which cannot outlive this process. */
export function spawnGuarded(command: readonly string[], outputs: readonly ('pipe' | number)[]): ChildProcess {
  return spawn('/bin/sh', ['-c', STARTER, GUARD, ...command], {
    stdio: ['ignore', ...outputs, 'pipe'],
    detached: true,
  });
}

/** Kills its process group at once. */
export function killGroup(child: ChildProcess): void {
  try {
    process.kill(-child.pid!, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** Has the guard kill all that is left of the session, and waits for that. */
export async function endSession(child: ChildProcess): Promise<void> {
  const lifeline = child.stdio[3] as Duplex;
  if (!lifeline.destroyed)
    await new Promise((resolve) => lifeline.on('error', resolve).on('close', resolve).resume().end());
  killGroup(child);
}
