import type { Access, Scope } from './ordering.ts';
import { returnsValue, type Role } from './roles.ts';
import type { ShadowPage } from './shadow-memory.ts';

export interface RoledAccess extends Access {
  readonly role: Role;
}

const isUpdate = (role: Role): boolean => role === 'sum' || role === 'update';
const isAtomic = (role: Role): boolean => role === 'exchange' || isUpdate(role);

/**
 * Notes that an access reaches some bytes of the dword at `index`, and returns an earlier one that it races with.
 * `value` is what the dword holds afterwards, if the access writes.
 */
export function touch(
  page: ShadowPage,
  index: number,
  mask: number,
  access: RoledAccess,
  value: number,
): Access | undefined {
  const { wave, role } = access;
  const lastWrite = (page.writeMasks[index] & mask) === 0 ? undefined : (page.writes[index] as RoledAccess);
  const writes = role !== 'read' && role !== 'poll';
  // Writing what is there already changes nothing that another wave can see.
  const changes = writes && (lastWrite === undefined || value !== page.values[index]);

  let rival: Access | undefined;
  if (lastWrite && !wave.follows(lastWrite)) {
    // A plain store can be the unlocking or the raising of a flag, but not the start of a sum; likewise in reverse.
    const isPlain = lastWrite.role === 'write';
    const races =
      role === 'read'
        ? isPlain || lastWrite.role === 'sum'
        : changes && (role === 'write' ? lastWrite.role !== 'exchange' : isUpdate(role) && isPlain);
    if (races) rival = lastWrite;
    else if (role !== 'write') synchronize(lastWrite, access, page.scope);
  }
  if ((role === 'write' || role === 'sum') && changes) {
    for (let slot = 2 * index; slot < 2 * index + 2 && !rival; slot++) {
      if ((page.readMasks[slot] & mask) !== 0 && !wave.follows(page.reads[slot]!)) rival = page.reads[slot];
    }
  }

  if (role === 'read') noteRead(page, index, mask, access);
  if (writes) page.initialised[index] |= mask;
  // An atomic that changes nothing is a way to read, and a later store does not race with it.
  if (writes && !(isUpdate(role) && (!changes || (lastWrite === undefined && value === 0)))) {
    page.writes[index] = access;
    page.writeMasks[index] = mask;
    page.values[index] = value;
  }
  if (isAtomic(role)) synchronize(access, access, page.scope);
  return rival;
}

function synchronize(release: Access, acquire: Access, scope: Scope): void {
  release.wave.release(release, scope);
  // A wave that is told nothing cannot know that anything has happened.
  if (returnsValue(acquire.instruction)) acquire.wave.acquire(acquire.time, scope);
}

function noteRead({ reads, readMasks }: ShadowPage, index: number, mask: number, access: Access): void {
  const slot = 2 * index;
  if (reads[slot]?.wave !== access.wave) {
    reads[slot + 1] = reads[slot];
    readMasks[slot + 1] = readMasks[slot];
  }
  reads[slot] = access;
  readMasks[slot] = mask;
}
