import { spawn, type ChildProcess } from 'node:child_process';

/**
 * Waits until its input closes, which the kernel sees to however this process dies. It then notes the descendants of
 * $1 while their parents still live, and leaves them a second to flush their output and end by themselves. In /proc,
 * the state and the parent come after a process's name.
 */
const GUARD = `family=" $1 " folder=$2
gather() {
  known=$family
  for file in /proc/[0-9]*/stat; do
    read -r line <"$file" || continue
    set -- \${line##*) }
    case $family in *" \${line%% *} "*) ;; *" $2 "*) family="$family\${line%% *} " ;; esac
  done
  [ "$known" = "$family" ] || gather
}
read -r _
gather
sleep 1
gather
kill -s KILL $family
rm -rf -- "$folder"`;

/** Should this process be killed before the result is called, `child` and its descendants end, and `folder` goes. */
export function guardAgainstOrphans(child: ChildProcess, folder: string): () => void {
  if (child.pid === undefined) return () => {};
  const guard = spawn('/bin/sh', ['-c', GUARD, 'guard', String(child.pid), folder], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  guard.on('error', ({ message }) => console.error(`The program would outlive a gcnsim that is killed: ${message}`));
  return () => void guard.kill('SIGKILL');
}
